Vector3 translation  # m
Quaternion rotation
