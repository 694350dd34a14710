/* Random messages on whole folders of contracts, between the nodes "provider" and "consumer". */
#ifndef RIDL_TESTS_RUNTIME_CONTRACTS_EXCHANGE_H
#define RIDL_TESTS_RUNTIME_CONTRACTS_EXCHANGE_H

#include <stddef.h>

#define INTERFACE_FILES "/usr/share/test_interface_files"

enum {
    EXCHANGE_ROUNDS = 8 /* samples or calls on each contract, seeded 1, 2, ... */
};

/* Every contract that ridlc can compile in `folder`, with RIDL_PATH. Gives their number. */
size_t exchange_all(const char *folder);

#endif
