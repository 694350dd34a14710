string skill_id
string provider
string version
string type       # basic, which uses entry, or rtdl, which uses skill_dir and main_rtdl
string start_topic
string status_topic
string entry
string skill_dir
string main_rtdl
string start_args
string status
string metadata
