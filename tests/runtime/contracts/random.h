/* Messages of any type, whose every value follows from a seed. */
#ifndef RIDL_TESTS_RUNTIME_CONTRACTS_RANDOM_H
#define RIDL_TESTS_RUNTIME_CONTRACTS_RANDOM_H

#include <ridl/descriptor.h>

struct recipe {
    const ridl_contract *contract;
    ridl_role role;
    unsigned seed;
};

size_t random_room(struct recipe recipe);
void random_fill(struct recipe recipe, void *message);

/* Fails the test at the first difference. The message of a role that is absent must be NULL. */
void random_check(struct recipe recipe, const void *message);

#endif
