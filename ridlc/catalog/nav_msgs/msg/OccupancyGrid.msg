std_msgs/Header header
MapMetaData info
int8[] data  # cell (x, y) is item y * info.width + x; by custom 0 is free and -1 unseen
