MultiArrayLayout layout
uint32[] data
