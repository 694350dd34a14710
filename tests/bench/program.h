/* Runs the programs as a user does. Each test adopts their orphans and gives them an empty
 * TMPDIR, so that whatever they leave behind is seen. */
#ifndef RIDL_TESTS_BENCH_PROGRAM_H
#define RIDL_TESTS_BENCH_PROGRAM_H

#include "bench/report/fields.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/types.h>

#define BENCH "'" TEST_BINARY_DIR "/bin/ridl-bench' "
#define FAULTY "'" TEST_BINARY_DIR "/tests/bin/faulty-bench' "

enum {
    OUTPUT_SIZE = 1 << 16
};

extern pid_t program;
extern FILE *printed; /* both of its standard streams */
extern char output[OUTPUT_SIZE];
extern json_t *report;

void set_up(void);
void tear_down(void);
void need_two_cpus(void);
/* Spinning runs starve each other, so the long ones take turns. The turn lasts until the test ends.
 */
void wait_to_spin(void);

void start(const char *command);
int finish(void); /* gives the wait status */
void expect_run(const char *command, int exit_status, const char *words);
void expect_nothing_left(void);

void load_report(void); /* from out.json */
void run_for_report(const char *command);
const json_t *find_result(const char *subject, const char *variant);

#endif
