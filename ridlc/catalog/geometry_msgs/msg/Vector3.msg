# Unlike a Point, it is rotated by a transform but not moved.
float64 x
float64 y
float64 z
