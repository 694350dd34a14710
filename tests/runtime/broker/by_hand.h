/* A ridld that the test starts itself, and so can see crash. */
#ifndef RIDL_TESTS_RUNTIME_BROKER_BY_HAND_H
#define RIDL_TESTS_RUNTIME_BROKER_BY_HAND_H

#include "tests/runtime/frames.h"

#define RIDLD TEST_BINARY_DIR "/bin/ridld"

/* Turns autostart off, and returns once it serves. Gives the line that it printed. */
const char *start_ridld(void);

/* It must have lived until now, and exit with 0 on this signal. */
void stop_ridld(int signal);

/* A new provider's frame reaches a new consumer. */
void check_that_the_domain_works(void);

#endif
