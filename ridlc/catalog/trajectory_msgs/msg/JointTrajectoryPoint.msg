# Each array is empty or follows the trajectory's joint_names.
float64[] positions      # rad, or m for a sliding joint
float64[] velocities     # rad/s or m/s
float64[] accelerations  # rad/s^2 or m/s^2
float64[] effort         # N m or N
builtin_interfaces/Duration time_from_start
