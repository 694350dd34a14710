string base_frame_id
string tool_frame_id

# From base to tool. Each array has an item for each name, infinite where there is no limit.
string[] joint_names
float64[] min_positions   # rad, or m for a sliding joint
float64[] max_positions
float64[] max_velocities  # rad/s or m/s
float64[] max_efforts     # N m or N
