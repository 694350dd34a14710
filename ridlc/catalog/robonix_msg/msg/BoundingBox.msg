float64 scale_x  # length of a side, m
float64 scale_y
float64 scale_z
float64 yaw      # rad about z
