/* The three programs' command lines. Parsing exits on --help, --version or a usage error. */
#ifndef EXAMPLES_DEMO_SUPPORT_OPTIONS_H
#define EXAMPLES_DEMO_SUPPORT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

struct options {
    int64_t wait; /* for a partner, in nanoseconds */
    double seconds;
    bool seconds_given;
    const char *folder; /* NULL: none */
    double units_per_metre;
    bool raw;
};

struct options camera_options(int argc, char **argv);
struct options pose_options(int argc, char **argv);
struct options consumer_options(int argc, char **argv);

#endif
