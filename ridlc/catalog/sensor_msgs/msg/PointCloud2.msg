std_msgs/Header header
uint32 height        # 1 unless the points form a grid
uint32 width
PointField[] fields  # what lies where in one point
bool is_bigendian
uint32 point_step    # bytes from one point to the next
uint32 row_step      # bytes from one row to the next
uint8[] data         # height * row_step bytes
bool is_dense        # every point is valid
