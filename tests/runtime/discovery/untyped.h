/* A process that knows no contract until it runs, so its source includes no generated header. */
#ifndef RIDL_TESTS_RUNTIME_DISCOVERY_UNTYPED_H
#define RIDL_TESTS_RUNTIME_DISCOVERY_UNTYPED_H

/* The node "untyped" asks the node "typed" its semantic_query for "cup". It then provides that
 * query too, and answers one call with what it was told, the labels replaced by the filter. */
void run_untyped(void *unused);

#endif
