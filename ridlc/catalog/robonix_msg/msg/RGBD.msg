# Both images carry one stamp.
sensor_msgs/Image rgb
sensor_msgs/Image depth
