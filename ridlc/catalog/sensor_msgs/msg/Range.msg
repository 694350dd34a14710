uint8 ULTRASOUND=0
uint8 INFRARED=1

std_msgs/Header header
uint8 radiation_type
float32 field_of_view  # rad, the whole cone around the x axis
float32 min_range      # m
float32 max_range
float32 range          # m; -inf: too near; +inf: nothing seen
float32 variance       # 0: not known
