# sec + nanosec / 1e9 seconds since the clock's epoch.
int32 sec
uint32 nanosec  # below 1e9
