std_msgs/Header header
geometry_msgs/Vector3 magnetic_field  # T; NaN for an axis that is not measured
float64[9] magnetic_field_covariance  # 3x3 by rows; all 0: not known
