/* What call and send share: each message of the input is sent, and followed to its outcome. */
#ifndef RIDL_TOOLS_RIDL_TALK_REQUEST_H
#define RIDL_TOOLS_RIDL_TALK_REQUEST_H

#include "tools/ridl/printer.h"
#include "tools/ridl/talk/input.h"

struct requests {
    struct input input;
    struct printer printer;
    int64_t time_limit;
    /* Prints an update, whose message has `type`. */
    void (*show)(struct printer *printer, const ridl_update *update, const ridl_type *type);
};

/* For a grammar whose parser hands on the keys that it does not know. */
extern const struct argp_child request_children[];
error_t parse_request_option(int key, char *argument, struct argp_state *state);

/* Stops at the first that does not succeed. Gives the exit status. */
int run_requests(struct requests *requests, ridl_kind kind);

#endif
