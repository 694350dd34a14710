uint8 mark 7
float64 weight 1.5
string name "part"
int32[] numbers [1, 2, 3]
string[] labels
