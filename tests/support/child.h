/* Real processes for a test to talk to, pause and kill. */
#ifndef RIDL_TESTS_SUPPORT_CHILD_H
#define RIDL_TESTS_SUPPORT_CHILD_H

#include <ridl/status.h>

#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int socket; /* to it, or in it to the parent */
};

/* Forks. The child exits with 0 when `run` returns, and dies with the test. */
struct child child_start(void (*run)(void *argument), void *argument);

/* Its exit status, or 128 plus the signal that ended it. */
int child_wait(struct child child);
void child_kill(struct child child);
void children_kill(void);

/* Returns once it has stopped. */
void child_pause(struct child child);
void child_resume(struct child child);

/* Numbers, to order the steps of two processes. Hearing fails the test if the child has ended. */
void child_tell(struct child child, uint64_t value);
uint64_t child_hear(struct child child);

bool is_child(void);

/* In the child, where Criterion's assertions do not work. A failed check exits with 1. */
void parent_tell(uint64_t value);
uint64_t parent_hear(void);
#define child_check(condition) child_check_at(condition, #condition, __FILE__, __LINE__)
#define child_ok(call) child_check((call) == RIDL_OK)
__attribute__((noreturn)) void child_fail(const char *text, const char *file, int line);
#define child_check_at(condition, text, file, line)                                                \
    ((condition) ? (void)0 : child_fail(text, file, line))

#endif
