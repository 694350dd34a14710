/* A survey of a domain: its nodes, their endpoints, and how each consumer's link is doing. The
 * broker tells who is there. Each node's control thread adds the figures, so the threads that
 * publish and take do no work for it. */
#ifndef RIDL_INSPECT_H
#define RIDL_INSPECT_H

#include <ridl/endpoint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For a figure that nobody could give, as when its process is paused. */
#define RIDL_UNKNOWN INT64_C(-1)

typedef enum ridl_presence {
    RIDL_ANSWERED,
    RIDL_PAUSED, /* by a signal or a debugger */
    RIDL_SILENT  /* it did not answer in time */
} ridl_presence;

typedef struct ridl_node_report {
    const char *name;
    int pid; /* as the broker sees it; 0: in a namespace that it cannot see into */
    ridl_presence presence;
} ridl_node_report;

/* The figures are about the end that reads: the consumer of an output stream, an observer, or else
 * the provider. */
typedef struct ridl_link_report {
    const char *transport; /* "" if neither end answered */
    const char *why;       /* it is that transport, as a phrase */
    bool fell_back;        /* `auto` could not have its first choice */
    bool lossless;
    /* From publish to take: the median of up to 15 samples since the survey before, or else the
     * last such. A reader times samples only after a survey, so the first has none. */
    int64_t latency;
    int64_t lag;  /* samples published and not yet taken or skipped */
    int64_t lost; /* that it has been told of, on this link */
    int64_t held; /* samples, or open calls */
} ridl_link_report;

typedef struct ridl_endpoint_report ridl_endpoint_report;
struct ridl_endpoint_report {
    uint64_t id; /* the same in every survey */
    const ridl_node_report *node;
    const char *contract;
    ridl_kind kind;
    uint32_t major_version, minor_version;
    const char *asked_transport;
    const char *channel; /* "" for a consumer with no link */
    bool provides, observes;

    /* A provider's. It counts the samples that it has published or taken, or its requests. */
    int64_t sequence, bytes;
    int64_t memory; /* of the lanes that it and its consumers write */

    /* A consumer's. */
    const char *wanted; /* the provider that it named, or "" */
    ridl_status status; /* RIDL_OK: linked; RIDL_NO_PROVIDER: waiting; or refused */
    const char *reason; /* "" if it is linked */
    const ridl_endpoint_report *provider; /* NULL unless it is linked */
    ridl_link_report link;
};

typedef struct ridl_survey {
    int64_t time; /* on the clock of ridl_monotonic_ns */
    const char *domain, *folder;
    const char *broker_io; /* "io_uring" or "epoll" */
    size_t node_count, endpoint_count;
    const ridl_node_report *nodes; /* by name */
    /* By contract, with its providers first, and then by node. */
    const ridl_endpoint_report *endpoints;
} ridl_survey;

/* Blocks for the broker's answer, 5 s at most, and then for up to `timeout` until all nodes have
 * answered. It does not wait for one that is paused. Thread-safe. The survey owns all that it
 * points to, and the caller frees it. */
RIDL_API ridl_status ridl_inspect(ridl_node *node, int64_t timeout, const ridl_survey **survey);
RIDL_API void ridl_survey_free(const ridl_survey *survey);

#ifdef __cplusplus
}
#endif

#endif
