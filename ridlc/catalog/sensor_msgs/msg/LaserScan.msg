std_msgs/Header header   # time of the first beam
float32 angle_min        # rad, anticlockwise about z from the x axis
float32 angle_max
float32 angle_increment
float32 time_increment   # s from beam to beam
float32 scan_time        # s from sweep to sweep
float32 range_min        # m
float32 range_max
float32[] ranges         # m; valid only between the two limits
float32[] intensities    # in the sensor's own units, or empty
