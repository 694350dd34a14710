/* One consumer's connection to one provider: a socket, and a lane for each role in use.
 *
 * The socket's hang-up is the proof that the peer holds nothing, and lets a writer reuse what it
 * held. So an end that gives up a link keeps the socket open until its last hold has ended.
 *
 * The control thread owns a link until the user thread adopts it to read from, and again after
 * link_let_go. All calls are under the control lock. */
#ifndef RIDL_RUNTIME_NODE_LINK_H
#define RIDL_RUNTIME_NODE_LINK_H

#include "runtime/node/endpoint.h"

struct link_lane {
    struct lane_peer peer;
    struct lane_demand demand, peer_demand; /* as granted */
    struct link *link;
    struct lane_reader *reader;
    struct lane_writer *writer; /* the one that `seat` is in */
    struct lane_seat *seat;
};

struct link {
    struct endpoint *endpoint;
    struct io_watch watch;
    int peer_doorbell;
    uint64_t peer_id;
    struct gauge gauge;
    char peer_node[NODE_NAME_SIZE];
    /* For lanes that are this link's alone: the one that either end named. */
    const struct transport *transport;
    struct link_lane lanes[RIDL_ROLE_COUNT];

    bool is_observer;  /* the peer is */
    bool holds_mirror; /* it has joined its endpoint's */
    bool counts;       /* as one of the endpoint's peers */
    bool accepted;     /* by the provider, which has opened the lane that this consumer writes */
    bool adopted;
    bool gone;      /* the peer hung up; what it published can still be read */
    bool left;      /* likewise, but it retired, and may still hold samples of ours */
    bool abandoned; /* it is to be read no further */
    struct link *prev, *next;
};

/* From an introduction. A failure goes to both ends' refusals. */
void link_open(struct endpoint *endpoint, const struct broker_message *introduction,
               struct packet_fds *fds);

/* The oldest that is neither gone nor abandoned, or NULL. */
struct link *link_find_live(const struct endpoint *endpoint);

/* Its awaited lanes are open, and a consumer that writes has been accepted. */
bool link_is_ready(const struct link *link);

/* Seats the peer as a reader of `writer`. */
ridl_status link_admit(struct link *link, ridl_role role, struct lane_writer *writer);

/* For a link that is live or adopted: it is read no further. */
void link_abandon(struct link *link);
/* Abandons it, and tells both ends why: the last error. */
void link_fail(struct link *link, ridl_status status);

/* The user thread holds none of its samples, and will read no more. May free the link. */
void link_let_go(struct link *link);

/* Waits, without the lock meanwhile, for what was published to have left for the peers. */
void links_finish_sending(const struct endpoint *endpoint);

/* For an endpoint that retires: closes the link, or if it may hold samples, tells the peer. */
void link_leave(struct link *link);

/* At once. Only if the lanes that the peer reads will never be written again. */
void link_close(struct link *link);

#endif
