/* What two bridges put before each message. An offer has a DDS topic for each direction. */
#ifndef RIDL_TOOLS_BRIDGE_ENVELOPE_H
#define RIDL_TOOLS_BRIDGE_ENVELOPE_H

#include "tools/bridge/route.h"

enum verb {
    VERB_SAMPLE,
    /* From the importer. */
    VERB_HELLO,
    VERB_REQUEST,
    VERB_KEEP,   /* the call is still waited for */
    VERB_CANCEL, /* likewise, and it is to be cancelled */
    /* From the exporter. */
    VERB_WELCOME,
    VERB_ACCEPTED,
    VERB_PROGRESS,
    VERB_DONE
};

struct envelope {
    uint64_t bridge; /* its sender; filled in when it is sent */
    uint64_t caller; /* this opening of the importer's route */
    uint64_t number; /* of the sample or the call */
    int64_t time, deadline;
    enum verb verb;
    ridl_status outcome;
    bool has_message;
    const char *reason; /* may be NULL when it is sent; lies in the parcel when it is taken */
};

/* `plan` has all but the names. */
struct port *envelope_open_port(struct route *route, struct port_plan plan);

/* `message` may be NULL. */
bool envelope_send(struct route *route, struct port *port, const struct envelope *envelope,
                   ridl_role role, const void *message);

/* As port_take, with the envelope read. */
struct parcel *envelope_take(struct route *route, struct port *port, struct envelope *envelope,
                             struct sender **sender);

/* Turns its times into ours. False, and counted, if it may be older than the route's max_age. */
bool envelope_is_on_time(struct route *route, struct envelope *envelope);

#endif
