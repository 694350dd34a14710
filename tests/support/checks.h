/* Assertions and probes for all suites. */
#ifndef RIDL_TESTS_SUPPORT_CHECKS_H
#define RIDL_TESTS_SUPPORT_CHECKS_H

#include "transport/os/clock.h"

#include <criterion/criterion.h>

#include <stdbool.h>
#include <sys/resource.h>

/* Unlike Criterion's, these also work in a child or a second thread, where a failure exits. */
#define assert_true(condition)                                                                     \
    ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, "%s is false", #condition))
#define assert_equal(actual, expected)                                                             \
    check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define assert_same_text(actual, expected) check_same_text(actual, expected, __FILE__, __LINE__)
#define assert_contains(text, words) check_contains(text, words, __FILE__, __LINE__)
#define assert_status(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_ok(call) assert_status(call, RIDL_OK, NULL)

/* For an event that must come. */
#define PATIENCE RIDL_MS(20000)
#define SOON deadline_after(PATIENCE)

/* For a change that nothing announces. */
#define assert_eventually(condition)                                                               \
    for (int64_t deadline_ = SOON; !(condition);)                                                  \
    pause_or_fail(deadline_, #condition, __FILE__, __LINE__)

__attribute__((noreturn, format(printf, 3, 4))) void check_fail(const char *file, int line,
                                                                const char *format, ...);
void check_equal(int64_t actual, int64_t expected, const char *text, const char *file, int line);
void check_same_text(const char *actual, const char *expected, const char *file, int line);
void check_contains(const char *text, const char *words, const char *file, int line);
void pause_or_fail(int64_t deadline, const char *awaited, const char *file, int line);

/* `words`, unless NULL, must be in the last error. */
void check_status(ridl_status actual, ridl_status expected, const char *words, const char *file,
                  int line);

/* From now on this thread, and what it starts, gets EPERM from the system call. */
void deny_system_call(const char *name);

/* Gives the soft limit that there was. */
rlim_t set_soft_limit(__rlimit_resource_t resource, rlim_t value);

/* A timer, not yet set, whose signal runs `handler` on this thread. */
timer_t thread_timer(void (*handler)(int signal));

size_t open_fd_count(void);

bool has_hung_up(int socket);

bool all_bytes_are(const void *memory, size_t size, unsigned char value);

#endif
