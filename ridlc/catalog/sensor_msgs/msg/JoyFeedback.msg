uint8 TYPE_LED=0
uint8 TYPE_RUMBLE=1
uint8 TYPE_BUZZER=2

uint8 type
uint8 id           # counts from 0 within a type
float32 intensity  # 0 to 1
