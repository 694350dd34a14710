string[] keys
string[] values  # one for each key
