# Quotes """ and a backslash \ stay text.
bool flag
byte octet
char letter
int8 i8
uint8 u8
int16 i16
uint16 u16
int32 i32
uint32 u32
int64 i64
uint64 u64
float32 f32
float64 f64 2.5
string text
string<=4 short
wstring wide
int32 from
float32 float
float64[3] fixed
bool[] flags
int16[<=3] few
uint8[] data
string[] names
string[2] pair
Label[] labels
geometry_msgs/Point32[] points
geometry_msgs/PoseStamped pose
