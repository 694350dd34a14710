std_msgs/Header header  # time of exposure; an optical frame: x right, y down, z ahead
uint32 height           # rows
uint32 width            # columns
string encoding         # such as rgb8, mono8, 16UC1 or 32FC1
uint8 is_bigendian
uint32 step             # bytes from one row to the next
uint8[] data            # height * step bytes, top row first
