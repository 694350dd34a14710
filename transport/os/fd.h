/* Every descriptor that the library keeps is close-on-exec and is recorded here, because a hang-up
 * is the proof of death: a forked child must not keep its parent's sockets open. A fork handler
 * closes the child's copies. All of this is thread-safe.
 *
 *     fd_begin();
 *     int fd = fd_end(eventfd(0, EFD_CLOEXEC));
 */
#ifndef RIDL_TRANSPORT_OS_FD_H
#define RIDL_TRANSPORT_OS_FD_H

#include <ridl/status.h>

#include <stdbool.h>

/* How many forks lie between this process and the one that loaded the library. An object made
 * under another value was inherited, and its descriptors are gone. */
extern unsigned fork_generation;

/* Holds off fork until fd_end. Nothing between the two may block. */
void fd_begin(void);

/* Records `fd` and gives it back, moved above 2 if a standard stream was closed. Gives -1, with
 * errno set, if `fd` is -1 or cannot be recorded. */
int fd_end(int fd);

/* As fd_end, but fork is still held off: for a call that makes several descriptors. */
int fd_record(int fd);

/* Closes and sets to -1. -1 is ignored. Keeps errno. */
void fd_close(int *fd);

/* -1 with errno set on failure. */
int fd_duplicate(int fd);

/* A connected pair for packet.h. */
ridl_status fd_socket_pair(int ends[2]);
/* Likewise, for a stream of bytes. */
ridl_status fd_stream_pair(int ends[2]);

/* Sleeps until `fd` is readable or hung up (true) or the deadline has passed (false). A signal
 * does not end the sleep. */
bool fd_wait(int fd, int64_t deadline);

#endif
