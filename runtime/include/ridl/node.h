/* A node is a named participant. It owns its endpoints. A process may hold several. */
#ifndef RIDL_NODE_H
#define RIDL_NODE_H

#include <ridl/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIDL_NODE_NAME_SIZE 128

typedef struct ridl_node ridl_node;

typedef enum ridl_wait {
    RIDL_WAIT_DEFAULT, /* as RIDL_WAIT says */
    RIDL_WAIT_AUTO,    /* sleep, and spin only when a sample is about due, for 5% of a core */
    RIDL_WAIT_SLEEP,
    RIDL_WAIT_SPIN
} ridl_wait;

/* 0 and NULL members, like NULL options, mean the defaults. Strings are copied. */
typedef struct ridl_node_options {
    const char *domain;    /* instead of RIDL_DOMAIN */
    const char *directory; /* instead of RIDL_DIR */
    ridl_wait wait;        /* how ridl_spin waits */
} ridl_node_options;

/* Joins the domain, and starts its broker if none runs. `name` is 1 to 127 letters, digits and
 * `._-/`. Blocks until the broker answers, 5 s at most. Thread-safe. */
RIDL_API ridl_status ridl_node_open(const char *name, const ridl_node_options *options,
                                    ridl_node **node);

/* Closes the node's endpoints, which ends their loans and held samples, and frees it. No other
 * thread may be using any of them. NULL is ignored. */
RIDL_API void ridl_node_close(ridl_node *node);

/* The name after RIDL_REMAP. The node owns it. Thread-safe. */
RIDL_API const char *ridl_node_name(const ridl_node *node);

/* The clock of publish times: CLOCK_MONOTONIC, in nanoseconds. Thread-safe. */
RIDL_API int64_t ridl_monotonic_ns(void);

#ifdef __cplusplus
}
#endif

#endif
