#ifndef EXAMPLES_COMMON_CTRL_C_H
#define EXAMPLES_COMMON_CTRL_C_H

#include <ridl/loop.h>

#include <signal.h>

extern volatile sig_atomic_t interrupted;

/* From now on Ctrl-C and SIGTERM set `interrupted`, and stop the loop of `node` unless that is
 * NULL. Call it again with NULL before the node is closed. */
void catch_ctrl_c(ridl_node *node);

#endif
