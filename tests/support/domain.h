/* A domain of the test's own: TestSuite(name, .init = test_domain_open, .fini = test_domain_close).
 */
#ifndef RIDL_TESTS_SUPPORT_DOMAIN_H
#define RIDL_TESTS_SUPPORT_DOMAIN_H

#include <sys/types.h>

/* Makes a temporary folder, sets RIDL_DIR to it, and clears the other RIDL_ settings. */
void test_domain_open(void);

/* Ends the children that a failed test left, and removes the folder. The broker leaves with its
 * last node. */
void test_domain_close(void);

const char *test_domain_folder(void);

/* Connects to the broker without a word. -1 if none is listening. */
int test_domain_dial(void);

/* The pid of the broker that is listening now, or 0. */
pid_t test_domain_broker(void);

/* Returns once no broker runs. */
void test_domain_await_no_broker(void);

/* Skips the test on a host where the keeper cannot have its namespaces. */
void skip_without_namespaces(void);

#endif
