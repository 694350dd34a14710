std_msgs/Header header
float32 cell_width           # m
float32 cell_height
geometry_msgs/Point[] cells  # their centres
