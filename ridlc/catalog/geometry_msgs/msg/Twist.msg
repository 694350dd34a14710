Vector3 linear   # m/s
Vector3 angular  # rad/s
