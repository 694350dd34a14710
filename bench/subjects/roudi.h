#ifndef RIDL_BENCH_SUBJECTS_ROUDI_H
#define RIDL_BENCH_SUBJECTS_ROUDI_H

#include <stddef.h>

/* Moves this host into a user and mount namespace with an empty /tmp and /dev/shm, so that the
 * machine's own RouDi is never met, and starts one there with this TOML configuration. Blocks
 * until it is ready, or skips the subject. RouDi dies with the host. */
void roudi_start(const char *configuration);

#endif
