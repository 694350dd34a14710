# Each channel runs from 0 to 1.
float32 r
float32 g
float32 b
float32 a
