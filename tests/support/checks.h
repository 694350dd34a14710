/* Assertions and probes for all suites. */
#ifndef RIDL_TESTS_SUPPORT_CHECKS_H
#define RIDL_TESTS_SUPPORT_CHECKS_H

#include "transport/os/clock.h"

#include <criterion/criterion.h>

#include <stdbool.h>
#include <sys/resource.h>

#define assert_status(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_ok(call) assert_status(call, RIDL_OK, NULL)

/* For an event that must come. */
#define SOON deadline_after(RIDL_MS(20000))

/* `words`, unless NULL, must be in the last error. */
void check_status(ridl_status actual, ridl_status expected, const char *words, const char *file,
                  int line);

/* From now on this thread, and what it starts, gets EPERM from the system call. */
void deny_system_call(const char *name);

/* Gives the soft limit that there was. */
rlim_t set_soft_limit(__rlimit_resource_t resource, rlim_t value);

size_t open_fd_count(void);

bool has_hung_up(int socket);

bool all_bytes_are(const void *memory, size_t size, unsigned char value);

#endif
