/* iceoryx's files have fixed names, so a second RouDi needs its own /tmp and /dev/shm. */
#ifndef RIDL_BENCH_SUBJECTS_SANDBOX_H
#define RIDL_BENCH_SUBJECTS_SANDBOX_H

#include <stdbool.h>

/* Gives this process, which has one thread, and its later children a user and mount namespace with
 * both empty, but for the folders in `kept`, which ends with NULL. False, with errno set. */
bool sandbox_enter(const char *const kept[]);

bool sandbox_write_file(const char *path, const char *text);

#endif
