bool flag true
int64 lowest -9223372036854775808
uint8 unset
float32[3] triple [1.0, 2.0, 3.0]
string greeting "hello"
wstring wide "größe"
string<=4 short_text
wstring<=2 short_wide
string[2] pair ["left", "right"]
string[] words ["one", "", "three"]
string<=2[] codes
int16[<=3] few
uint8[] bytes
float64[] reals
Part part
Part[2] twins
Part[] parts
geometry_msgs/Pose[] poses
std_msgs/Header header
