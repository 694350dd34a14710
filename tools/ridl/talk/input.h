/* The channel and the messages that pub, call and send are given. A call that fails has said why.
 */
#ifndef RIDL_TOOLS_RIDL_TALK_INPUT_H
#define RIDL_TOOLS_RIDL_TALK_INPUT_H

#include "tools/ridl/address.h"
#include "tools/text/reader.h"

#include <argp.h>

/* Starts as all zeros. */
struct input {
    const char *address;
    char *message;    /* the operand */
    const char *path; /* --file; "-" is standard input */
    int64_t timeout;
    bool has_timeout;
    int64_t deadline; /* of finding a peer */

    ridl_node *node;
    struct channel channel;
    FILE *stream;
    struct text_reader *reader;
    uint64_t count; /* of messages read */
    bool failed;
};

/* The operands, --file and --timeout, for an argp child whose input is an input. */
extern const struct argp input_grammar;

#define INPUT_OPERANDS "[NODE:]CONTRACT [MESSAGE]"
#define INPUT_HELP                                                                                 \
    "MESSAGE is YAML or JSON, such as '{linear: {x: 0.5}}'. Fields that are left out have their "  \
    "defaults, and 'header: auto' or 'stamp: now' gives the time. With '-' or no MESSAGE, "        \
    "messages are read from standard input: between '---' lines, or one {...} after another."

/* Also catches the stop signals. It is to be closed even if this fails. */
bool input_open(struct input *input, unsigned kinds);

/* Gives the exit status. */
int input_close(struct input *input);

/* Reads one more message, and gives the room that it needs. For a command with no input there is
 * one, which needs no loan. */
bool input_next(struct input *input, size_t *room);

bool input_fill(struct input *input, void *loan);

#endif
