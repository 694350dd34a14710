string text "unnamed, and long enough that many of these outgrow a loan's free room"
int8 rank
