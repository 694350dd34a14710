std_msgs/Header header  # frame_id is the parent
string child_frame_id
Transform transform     # takes the child's coordinates to the parent's
