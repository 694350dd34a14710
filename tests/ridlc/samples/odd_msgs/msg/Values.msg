# Ends a comment */ opens one /* trigraph ??/
# and a backslash \

int64 LEAST=-9223372036854775808
uint64 MOST=18446744073709551615
int32 NEGATIVE=-5
float32 TENTH=0.1
string QUOTE="say \"hi\" # not a comment"
wstring WIDE="é😀"
bool on true
int8[3] small [-128, 0, 127]  # ends in a backslash \
int32 least -2147483648
float32[] floats [0.1, 1e38, -0.0, inf, nan, 3]
float64[<=3] doubles [0.30000000000000004, 5e-324, -inf]
string<=16[<=2] strings ["what??!", 'tab\t%s\\']
wstring[2] wide ["ハロー😀1", "a\"??/\n1"]
std_msgs/Empty nothing
geometry_msgs/Quaternion[2] turns
geometry_msgs/Quaternion[] more
