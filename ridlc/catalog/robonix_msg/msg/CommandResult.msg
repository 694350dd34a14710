bool success
string message  # for people
int32 code      # for programs; the provider defines the values
