#ifndef RIDL_TOOLS_RIDL_PLAY_OPTIONS_H
#define RIDL_TOOLS_RIDL_PLAY_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Arguments of one kind. They point into argv. */
struct words {
    char **word;
    size_t count;
};

struct play_options {
    const char *bag;
    struct words only, included, excluded;
    struct words maps; /* TOPIC=[NODE:]CONTRACT */
    double rate;       /* 0: as fast as the readers take them */
    int64_t start, duration;
    size_t readers;
    bool loop, paused, clock, any_frame;
};

#endif
