/* Hosts that are network namespaces, so that no test's traffic leaves it. */
#ifndef RIDL_TESTS_BRIDGE_HOSTS_H
#define RIDL_TESTS_BRIDGE_HOSTS_H

#include "tests/tools/tool.h"

#define BRIDGE_SUITE(name) TestSuite(name, .init = hosts_open, .fini = fixture_close)

/* Skips the test where namespaces are denied. */
void hosts_open(void);

/* Each begins a command that is to run there. `here` has the test's ridl domain. `there` has
 * another, and its monotonic clock is a day ahead. A cable joins the `eth0` of each. */
extern char here[], there[];

/* The cable drops everything, and tells nobody. */
void cut_cable(void);
void mend_cable(void);

/* Returns once it provides. */
struct tool *start_robot(const char *host);

/* The next pose or frame of a subscriber, checked. They give its number. */
int32_t take_pose(void *subscriber);
int32_t take_frame(void *subscriber);

/* A consumer's end of a contract of the node `robot`. */
void *connect_to_robot(ridl_node *node, const char *id);

/* The outcome of a call, with its updates before that dropped. */
ridl_status await_outcome(void *client, ridl_call call);

/* Sends a goal to robonix/prm/base/navigate once it is provided, with no timeout. */
ridl_call send_goal(void *client, double x);
void await_acceptance(void *client, ridl_call call);

/* Has `robot`'s test/bridge/count succeed, reject and be cancelled. */
void check_counting(ridl_node *node);

#endif
