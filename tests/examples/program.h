/* Runs the examples' real programs, and keeps what they print. */
#ifndef RIDL_TESTS_EXAMPLES_PROGRAM_H
#define RIDL_TESTS_EXAMPLES_PROGRAM_H

#include "tests/support/child.h"

/* 6 frames and 200 poses. The default queues hold them all, so no scheduling can cause a loss. */
#define BRIEFLY "--seconds=0.2"

struct program {
    struct child child;
    int pipe;
    char output[8192]; /* standard output and error together */
};

#define program_start(program, ...) program_spawn(program, (const char *[]){__VA_ARGS__, NULL})
void program_spawn(struct program *program, const char **argv);

/* Returns once it has printed its first line, which says that it has joined its streams. */
void program_await_ready(struct program *program);
void program_await(struct program *program, const char *words);

/* Presses Ctrl-C, and goes on as program_finish. */
void program_interrupt(struct program *program, int status, const char *words);

/* Waits for its end, and asserts its status and that it printed `words`. */
void program_finish(struct program *program, int status, const char *words);
void assert_printed(const struct program *program, const char *words);

/* A test's own domain, and its folder as the working folder. */
void programs_open(void);

/* If we are root, later programs run as nobody, from copies that nobody can reach. */
void programs_drop_root(void);

#endif
