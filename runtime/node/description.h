/* What an endpoint tells the broker of its contract. */
#ifndef RIDL_RUNTIME_NODE_DESCRIPTION_H
#define RIDL_RUNTIME_NODE_DESCRIPTION_H

#include "runtime/protocol/message.h"

void terms_describe(struct terms *terms, const ridl_contract *contract);

/* A sealed file of texts, each ended by a zero: the contract's own, and then for each role its
 * type's name and complete definition, both empty if it has none. The caller closes it. */
ridl_status description_write(const ridl_contract *contract, int *file);

#endif
