std_msgs/Header header
float64 fluid_pressure  # Pa, absolute
float64 variance        # 0: not known
