/* Runs each test in a forked process. */
#include "tests/cross/criterion/criterion.h"

#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utlist.h>

static struct runner_entry *suites, *tests;

void runner_add(struct runner_entry *entry)
{
    struct runner_entry **list = entry->run ? &tests : &suites;
    LL_APPEND(*list, entry);
}

static bool passes(const struct runner_entry *test)
{
    pid_t pid = fork();
    if (pid == 0) {
        for (const struct runner_entry *suite = suites; suite; suite = suite->next)
            if (strcmp(suite->suite, test->suite) == 0)
                suite->init();
        test->run();
        _exit(0);
    }
    int status;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

int main(void)
{
    int count = 0, failures = 0;
    for (const struct runner_entry *test = tests; test; test = test->next, count++) {
        if (!passes(test)) {
            fprintf(stderr, "FAILED: %s/%s\n", test->suite, test->name);
            failures++;
        }
    }
    printf("%d of %d tests passed\n", count - failures, count);
    return failures > 0 || count == 0;
}
