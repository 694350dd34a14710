uint32 x_offset  # pixels from the left edge
uint32 y_offset  # pixels from the top edge
uint32 height
uint32 width
bool do_rectify  # the rectified image needs its own window worked out
