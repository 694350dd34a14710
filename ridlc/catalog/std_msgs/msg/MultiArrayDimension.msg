string label
uint32 size    # items along this axis
uint32 stride  # size times the next axis's stride
