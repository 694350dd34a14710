builtin_interfaces/Time stamp  # when the data was true
string frame_id                # the coordinate frame that it is expressed in
