std_msgs/Header header
float64 illuminance  # lux
float64 variance     # 0: not known
