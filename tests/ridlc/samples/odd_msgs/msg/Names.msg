# Names that C, C++ or a system header has taken.

int32 default
int32 class
int32 class_
int32 linux
int32 unix
int32 errno
int32 stdin
int32 major
int32 bool
int32 true
int32 and
int32 st_mtime
uint8 uint8_t
uint8 after
string ridl_str
string text "not the descriptor's"
int32 fields 1
int32 type 2
uint32[] offset
int32 NULL=1
int32 EOF=2
