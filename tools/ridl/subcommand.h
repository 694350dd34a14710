/* A subcommand is a file that defines `const struct subcommand NAME_command`, and a line here. */
#ifndef RIDL_TOOLS_RIDL_SUBCOMMAND_H
#define RIDL_TOOLS_RIDL_SUBCOMMAND_H

#include "tools/ridl/arguments.h"
#include "tools/ridl/console.h"

#include <ridl/ridl.h>

/* In the order of --help. */
/* clang-format off */
#define SUBCOMMANDS(X) \
    X(list) \
    X(describe) \
    X(echo) \
    X(hz) \
    X(pub) \
    X(call) \
    X(send) \
    X(top) \
    X(doctor) \
    X(record) \
    X(play) \
    X(bag_info) \
    X(bag_cat) \
    X(bag_recover) \
    X(bridge_ros2) \
    /* the end */
/* clang-format on */

#define KIND_BIT(kind) (1U << (kind))
#define STREAM_KINDS (KIND_BIT(RIDL_OUTPUT_STREAM) | KIND_BIT(RIDL_INPUT_STREAM))
#define ALL_KINDS (STREAM_KINDS | KIND_BIT(RIDL_QUERY) | KIND_BIT(RIDL_COMMAND))

struct subcommand {
    const char *name;    /* "echo", or two words: "bag info" */
    const char *summary; /* for `ridl --help` */
    const struct argp *grammar;
    unsigned kinds; /* of the channels that its operands name; with 0, bash completes files */
    /* argv[0] is "ridl echo". Gives the exit status. */
    int (*run)(int argc, char **argv);
};

#define DECLARE_SUBCOMMAND(name) extern const struct subcommand name##_command;
SUBCOMMANDS(DECLARE_SUBCOMMAND)

/* Ended by NULL. */
extern const struct subcommand *const subcommands[];

#endif
