std_msgs/Header header     # frame_id gives the axes of velocity
string body_frame_id       # what moves
string reference_frame_id  # what it moves against
Twist velocity
