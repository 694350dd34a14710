/* A node, and its session with the domain's broker. Under the control lock unless noted. */
#ifndef RIDL_RUNTIME_NODE_NODE_H
#define RIDL_RUNTIME_NODE_NODE_H

#include "runtime/node/control.h"
#include "runtime/protocol/connection.h"
#include "runtime/protocol/domain.h"

#include <ridl/node.h>

#include <stdatomic.h>

#define BROKER_PATIENCE RIDL_MS(5000)

/* A failure that the control thread met, kept for the user's next call. */
struct refusal {
    ridl_status status;
    char reason[ERROR_TEXT_SIZE];
};

void refusal_set(struct refusal *refusal, ridl_status status, const char *reason);
/* Its status, with its reason as the last error. */
ridl_status refusal_report(const struct refusal *refusal);

struct node_clock {
    struct clock_page *_Atomic page; /* NULL until it is needed, and then constant */
    int offered;                     /* the broker's page, not yet mapped; or -1 */
    int64_t move_by;
    struct control_timer move;
};

struct ridl_node {
    /* Constant. */
    unsigned generation; /* see fd.h */
    char name[NODE_NAME_SIZE];
    struct domain domain;
    bool autostart;
    char *remap; /* RIDL_REMAP, or NULL */
    struct transport_host host;
    ridl_wait wait;
    int doorbell; /* its loop's */

    atomic_bool stop_asked;
    atomic_uint stoppers; /* calls of ridl_stop that still need the node */
    struct loop *loop;    /* its own thread's; NULL until needed */

    struct connection broker;
    bool welcomed;
    struct refusal refusal;
    struct refusal dial_refusal; /* the reason for dials that hang up, until it is stale */
    int64_t dial_refusal_stale;
    struct control_timer reconnect;
    int64_t reconnect_pause;
    struct endpoint *endpoints;
    struct node_clock clock;
};

/* node.c; without the lock */
/* Fails for NULL, and for a node that this process inherited. */
ridl_status node_check(const ridl_node *node);
ridl_status node_rename(const char *remap, const char *name, char renamed[NODE_NAME_SIZE]);
ridl_status fail_inherited(void);

/* clock.c */
/* Takes the page that came with a broker's welcome. */
ridl_status node_clock_offer(ridl_node *node, struct packet_fds *fds);
void node_clock_close(struct node_clock *clock);

/* report.c */
void node_answer_survey(ridl_node *node, const struct broker_message *question);

/* session.c */
/* Waits for the broker's welcome. From then on the session mends itself. */
ridl_status session_open(ridl_node *node);
void session_close(ridl_node *node);
/* Does nothing between brokers, since the next is told of every endpoint anew. */
ridl_status session_send(ridl_node *node, struct broker_message *message,
                         const struct packet_fds *fds);
/* Why the broker has not answered. */
ridl_status session_fail_silent(const ridl_node *node);

#endif
