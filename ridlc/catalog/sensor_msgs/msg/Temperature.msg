std_msgs/Header header
float64 temperature  # degrees C
float64 variance     # 0: not known
