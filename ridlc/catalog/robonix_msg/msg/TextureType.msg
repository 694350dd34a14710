uint8 WOOD=0
uint8 PLASTIC=1
uint8 METAL=2
uint8 UNKNOWN=3

uint8 type
