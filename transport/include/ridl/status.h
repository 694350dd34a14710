/* The one error convention: a call returns a status, and a failure leaves a sentence behind. */
#ifndef RIDL_STATUS_H
#define RIDL_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIDL_API __attribute__((visibility("default")))

/* Timeouts are nanoseconds. 0 never blocks. */
#define RIDL_US(n) ((int64_t)((n)*INT64_C(1000)))
#define RIDL_MS(n) ((int64_t)((n)*INT64_C(1000000)))
#define RIDL_FOREVER INT64_MAX

#define RIDL_STATUSES(X)                                                                           \
    X(RIDL_OK)                                                                                     \
    X(RIDL_TIMEOUT)     /* nothing came in time */                                                 \
    X(RIDL_FULL)        /* a lossless queue had no room in time */                                 \
    X(RIDL_PEER_LOST)   /* the other end closed or died */                                         \
    X(RIDL_NO_PROVIDER) /* none was linked, so nothing was sent */                                 \
    X(RIDL_REJECTED)    /* the provider did not accept the goal */                                 \
    X(RIDL_FAILED)      /* the provider answered with an error */                                  \
    X(RIDL_CANCELLED)   /* the provider gave up the goal, as asked */                              \
    X(RIDL_STOPPED)     /* ridl_stop was called */                                                 \
    X(RIDL_MISMATCH)    /* the two ends differ in version, types or transport */                   \
    X(RIDL_AMBIGUOUS)   /* no provider was named, and there are several */                         \
    X(RIDL_EXISTS)      /* a living node already provides this */                                  \
    X(RIDL_NO_ROOM)     /* the loan is too small for the message */                                \
    X(RIDL_LIMIT)       /* a stated limit: loans, holds, readers, sizes, bounds */                 \
    X(RIDL_INVALID)     /* a wrong argument, setting or message from a peer */                     \
    X(RIDL_UNAVAILABLE) /* the broker or the transport cannot be had */                            \
    X(RIDL_SYSTEM)      /* the system refused: memory, descriptors, permissions */

#define RIDL_STATUS_ENUMERATOR(name) name,
typedef enum ridl_status {
    RIDL_STATUSES(RIDL_STATUS_ENUMERATOR)
} ridl_status;
#undef RIDL_STATUS_ENUMERATOR

/* The status as it is spelled above. Static storage; thread-safe. */
RIDL_API const char *ridl_status_name(ridl_status status);

/* Why this thread's last failed call failed. Valid until its next call into the library. */
RIDL_API const char *ridl_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
