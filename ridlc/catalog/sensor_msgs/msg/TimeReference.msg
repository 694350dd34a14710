std_msgs/Header header            # one instant on the local clock
builtin_interfaces/Time time_ref  # the same instant on another clock
string source                     # which clock
