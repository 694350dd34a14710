string goal_id
string status  # navigating, then success, failed, timeout or cancelled
