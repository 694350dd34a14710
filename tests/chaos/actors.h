/* Processes that publish, read, call or serve until they are stopped. Each checks all that it gets,
 * and exits with 1 at the first fault. */
#ifndef RIDL_TESTS_CHAOS_ACTORS_H
#define RIDL_TESTS_CHAOS_ACTORS_H

#include "tests/chaos/chaos.h"

#include <stdatomic.h>

/* Shared with the process, and kept from one of its lives to the next. */
struct record {
    _Atomic bool is_ready; /* its endpoint is open */
    _Atomic bool must_stop;
    _Atomic uint64_t done;   /* samples sent or taken; calls answered */
    _Atomic uint64_t lost;   /* samples; calls whose peer died */
    _Atomic uint32_t source; /* a reader's: the life of its last sample's publisher */
    /* When it first did something, and first lost its peer, since these were zeroed. */
    _Atomic int64_t done_at, bereft_at;
    _Atomic bool must_stall, is_stalled; /* a server's: it keeps a call until its client dies */
    _Atomic bool must_fork;              /* a publisher's */
    _Atomic pid_t forked;
};

struct actor {
    void (*role)(struct actor *actor, ridl_node *node);
    const char *name; /* of the providing node, at both ends */

    size_t size;      /* of a publisher's samples */
    bool grows;       /* now and then one is up to 256 KiB */
    int64_t period;   /* 0: flat out */
    uint32_t last;    /* it exits after this sample, closing nothing; 0: never */
    bool child_stays; /* the one that it forks */

    bool lossless;
    uint32_t holds; /* a reader keeps this many, and checks each again before its release */

    const ridl_contract *contract; /* of calls */

    uint32_t life; /* 1 at its first start */
    struct child child;
    struct record *record;
};

void publish_frames(struct actor *actor, ridl_node *node);
void read_frames(struct actor *actor, ridl_node *node);
void make_calls(struct actor *actor, ridl_node *node);
void serve_calls(struct actor *actor, ridl_node *node);

#define PUBLISHER(...) ((struct actor){.role = publish_frames, .name = __VA_ARGS__})
#define READER(...) ((struct actor){.role = read_frames, .name = __VA_ARGS__})
#define CLIENT(...) ((struct actor){.role = make_calls, .name = __VA_ARGS__})
#define SERVER(...) ((struct actor){.role = serve_calls, .name = __VA_ARGS__})

/* How long an actor waits before it looks at its record again. */
#define TICK RIDL_MS(20)

/* Zeroed memory that later children share. */
void *shared_memory(size_t size);

/* Before the first client or server starts. */
void ledger_open(void);

/* Returns at once; actor_start returns when it is ready. */
void actor_launch(struct actor *actor);
void actor_start(struct actor *actor);

/* Returns when it has done `count` more. */
void actor_await(const struct actor *actor, uint64_t count);

/* Returns when the reader has a sample from this life of the publisher. */
void actor_await_source(const struct actor *reader, const struct actor *publisher);

/* It must close its node and exit with 0. */
void actor_stop(struct actor *actor);

/* Kills it, and gives how long it took for `*witness` to be set. */
int64_t actor_kill_timed(struct actor *actor, _Atomic int64_t *witness);

/* In an actor: sets `*time` unless it is set. */
void note_time(_Atomic int64_t *time);

/* A stream at 1 kHz with a lossless reader, which nothing that happens around it may harm. */
struct bystanders {
    struct actor publisher, reader;
};

struct bystanders bystanders_start(void);
void bystanders_stop(struct bystanders *bystanders);

#endif
