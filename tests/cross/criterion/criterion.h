/* The part of Criterion's interface that the ring's suite uses, for runner.c. */
#ifndef RIDL_TESTS_CROSS_CRITERION_H
#define RIDL_TESTS_CROSS_CRITERION_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A test, or with no `run` a suite. */
struct runner_entry {
    const char *suite, *name;
    void (*run)(void);
    void (*init)(void);
    struct runner_entry *next;
};

void runner_add(struct runner_entry *entry);

#define RUNNER_ADD(id, ...)                                                                        \
    __attribute__((constructor)) static void add_##id(void)                                        \
    {                                                                                              \
        static struct runner_entry entry = {__VA_ARGS__};                                          \
        runner_add(&entry);                                                                        \
    }

#define TestSuite(group, ...) RUNNER_ADD(group, .suite = #group, __VA_ARGS__) struct runner_entry

#define Test(group, test)                                                                          \
    static void group##_##test(void);                                                              \
    RUNNER_ADD(group##_##test, .suite = #group, .name = #test, .run = group##_##test)              \
    static void group##_##test(void)

#define cr_assert_fail(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))
#define RUNNER_ASSERT(condition, ...)                                                              \
    ((condition) ? (void)0 : cr_assert_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))
#define cr_assert(...) RUNNER_ASSERT(__VA_ARGS__, "")
#define cr_assert_eq(actual, expected) cr_assert((actual) == (expected))
#define cr_skip_test cr_assert_fail

#endif
