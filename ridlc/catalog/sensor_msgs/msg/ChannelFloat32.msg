string name
float32[] values  # one for each point of the PointCloud
