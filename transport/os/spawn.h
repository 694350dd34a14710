/* Starts our own threads and programs free of the caller's state: neither gets its real-time
 * policy or its affinity. Safe in a process with threads. */
#ifndef RIDL_TRANSPORT_OS_SPAWN_H
#define RIDL_TRANSPORT_OS_SPAWN_H

#include <ridl/status.h>

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    SPAWN_PASSED_FD = 3
};

/* The folder of the library or program that holds this code; empty if unknown. */
const char *spawn_home(void);

/* Finds one of our programs from where this code was loaded, so that a build tree and an install
 * work at any prefix; failing that, on PATH. */
ridl_status spawn_find(const char *program, char path[PATH_MAX]);

/* Runs argv[0] in a session of its own, with default signals, /dev/null as its standard streams,
 * `passed_fd` as SPAWN_PASSED_FD and no other descriptor. It keeps the environment and the
 * working folder. With `child` the caller must reap it. With NULL it is nobody's child: the caller
 * sees no SIGCHLD and no zombie. Fails if the program cannot be executed. */
ridl_status spawn_program(const char *const argv[], int passed_fd, pid_t *child);

/* A joinable thread with every signal blocked. */
ridl_status spawn_thread(const char *name, void *(*run)(void *), void *argument, pthread_t *thread);

#endif
