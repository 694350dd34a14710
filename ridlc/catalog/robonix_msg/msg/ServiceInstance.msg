string provider
string version
string entry
string metadata
