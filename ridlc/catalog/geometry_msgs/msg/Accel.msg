Vector3 linear   # m/s^2
Vector3 angular  # rad/s^2
