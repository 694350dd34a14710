std_msgs/Header header
float64 relative_humidity  # a fraction: 1 is saturated
float64 variance           # 0: not known
