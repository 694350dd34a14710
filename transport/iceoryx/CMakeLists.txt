# The keeper: the only program that links iceoryx.
