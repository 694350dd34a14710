MultiArrayLayout layout
int16[] data
