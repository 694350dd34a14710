uint8 MODE_STOP=0            # brake and hold; the default, so that a blank command moves nothing
uint8 MODE_JOINT_POSITION=1  # go to joints.position
uint8 MODE_JOINT_VELOCITY=2  # run at joints.velocity for duration
uint8 MODE_TOOL_POSE=3       # bring the tool to tool_pose

uint8 mode
sensor_msgs/JointState joints         # joints that it does not name stay where they are
geometry_msgs/PoseStamped tool_pose
builtin_interfaces/Duration duration  # for a position or pose, 0 lets the arm choose
