/* A container, with its own user, mount and PID namespaces, /tmp, and /dev/shm of 64 MiB. Of the
 * host's /tmp it sees only the domain's folder, and the build and the source if they lie there. */
#ifndef RIDL_TESTS_SUPPORT_CONTAINER_H
#define RIDL_TESTS_SUPPORT_CONTAINER_H

#include "tests/support/child.h"

/* Runs `run` as process 1, and as `user`. All the container's processes end when it returns. The
 * child's status is 0 if it did return. Skips the test where namespaces are denied. */
struct child container_start(void (*run)(void), uid_t user);

/* Fails the test unless `run` returns. */
void container_run(void (*run)(void), uid_t user);

#endif
