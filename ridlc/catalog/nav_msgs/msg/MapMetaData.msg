builtin_interfaces/Time map_load_time
float32 resolution         # a cell's side, m
uint32 width               # cells
uint32 height
geometry_msgs/Pose origin  # the outer corner of cell (0, 0)
