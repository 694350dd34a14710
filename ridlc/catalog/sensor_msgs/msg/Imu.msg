# Covariances are 3x3 by rows. All 0: not known. A first item of -1: the quantity is not measured.
std_msgs/Header header
geometry_msgs/Quaternion orientation
float64[9] orientation_covariance
geometry_msgs/Vector3 angular_velocity     # rad/s
float64[9] angular_velocity_covariance
geometry_msgs/Vector3 linear_acceleration  # m/s^2
float64[9] linear_acceleration_covariance
