std_msgs/Header header
string format  # such as jpeg or png
uint8[] data
