std_msgs/Header header
string[] joint_names
MultiDOFJointTrajectoryPoint[] points
