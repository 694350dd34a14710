/* Contracts and endpoints with no generated code. A failure fails the test. */
#ifndef RIDL_TESTS_RUNTIME_CONTRACTS_DYNAMIC_H
#define RIDL_TESTS_RUNTIME_CONTRACTS_DYNAMIC_H

#include "tests/runtime/fixture.h"

/* Writes the file `name`.ridl in the test's folder, and makes that folder RIDL_PATH. */
void write_contract(const char *name, const char *text);

/* As ridl_contract_load. It lasts as long as the process. */
const ridl_contract *load_contract(ridl_node *node, const char *id, const char *provider);

/* The provider's endpoint of any kind of contract, or with `provider` a consumer's. */
void *open_end(ridl_node *node, const ridl_contract *contract, const char *provider);

/* Where the field at `path` lies in a message of `type`. */
void *field_of(const void *message, const ridl_type *type, const char *path);

#endif
