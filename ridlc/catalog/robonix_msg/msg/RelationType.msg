uint8 CHILD_OF=0
uint8 ON_TOP=1
uint8 INSIDE=2
uint8 NEAR=3
uint8 CUSTOM=4

uint8 type
string custom_type  # names a CUSTOM relation
