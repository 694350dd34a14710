# Each array is empty or has an item for each name.
std_msgs/Header header
string[] name
float64[] position  # rad, or m for a sliding joint
float64[] velocity  # rad/s or m/s
float64[] effort    # N m or N
