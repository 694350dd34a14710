Vector3 force   # N
Vector3 torque  # N m
