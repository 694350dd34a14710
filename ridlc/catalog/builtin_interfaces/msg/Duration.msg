# sec + nanosec / 1e9 seconds. Only sec carries the sign: -0.25 s is -1 and 750000000.
int32 sec
uint32 nanosec  # below 1e9
