# Of unit length. The default is no rotation.
float64 x 0
float64 y 0
float64 z 0
float64 w 1
