MultiArrayLayout layout
int32[] data
