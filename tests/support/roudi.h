/* A stock RouDi for one test, which never meets the host's. */
#ifndef RIDL_TESTS_SUPPORT_ROUDI_H
#define RIDL_TESTS_SUPPORT_ROUDI_H

#include "tests/support/child.h"

#define ROUDI_LOG "/tmp/roudi.log"
#define ROUDI_POOL(size, count) "[[segment.mempool]]\nsize = " #size "\ncount = " #count "\n"

/* They take memory only as they are written to. */
#define ROOMY_POOLS                                                                                \
    ROUDI_POOL(4096, 4000)                                                                         \
    ROUDI_POOL(262144, 1000)                                                                       \
    ROUDI_POOL(2097152, 300) ROUDI_POOL(17825792, 24) ROUDI_POOL(68157440, 4)

/* Runs `test` in a container, beside a RouDi with these pools, or with none if they are NULL.
 * Skips where namespaces are denied. */
void run_beside_roudi(const char *pools, void (*test)(void));

/* Within such a test: one more RouDi, which is ready when this returns. */
struct child roudi_start(const char *pools);
/* As RouDi does by default, it takes a process that is paused for 1.5 s for dead. */
struct child roudi_start_monitoring(const char *pools);

#endif
