/* A bridge's plan, from options and from YAML, which have the same keys. Whatever is wrong ends the
 * program with EXIT_USAGE. */
#ifndef RIDL_TOOLS_RIDL_BRIDGE_PLAN_H
#define RIDL_TOOLS_RIDL_BRIDGE_PLAN_H

#include "tools/bridge/bridge.h"
#include "tools/ridl/arguments.h"

/* `key` is an option's long name. `place` begins an error. */
void plan_set(struct bridge_plan *plan, const char *place, const char *key, const char *value);

void plan_read_file(struct bridge_plan *plan, const char *path);

extern const struct argp bridge_grammar;

/* The whole plan, with its defaults. Static storage. */
struct bridge_plan *plan_parse(int argc, char **argv);

#endif
