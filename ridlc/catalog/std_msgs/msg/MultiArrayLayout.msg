MultiArrayDimension[] dim  # slowest-changing axis first
uint32 data_offset         # items to skip at the start of data
