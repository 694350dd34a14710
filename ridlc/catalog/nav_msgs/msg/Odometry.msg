std_msgs/Header header
string child_frame_id
geometry_msgs/PoseWithCovariance pose    # in header.frame_id
geometry_msgs/TwistWithCovariance twist  # in child_frame_id
