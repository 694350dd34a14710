Pose pose
float64[36] covariance  # 6x6 by rows: along x, y, z, then about the fixed x, y, z axes
