/* Messages of a user's own contract, which are known only by their descriptors. Every number that
 * lies in the struct is written and checked, and so is the bulk: the first unbounded sequence of
 * numbers, or failing that of messages, or failing that the first unbounded string. */
#ifndef RIDL_BENCH_SUBJECTS_CONTRACT_H
#define RIDL_BENCH_SUBJECTS_CONTRACT_H

#include "bench/subjects/subject.h"

#include <ridl/ridl.h>

/* Loads the contract for this process and its later children, with `bulk_bytes` in each message
 * that has a bulk. Gives the size of the largest message, and sets `kind` if it is a call. Dies if
 * there is no such contract, or if it cannot have that bulk or that many readers. */
size_t contract_choose(const char *id, size_t bulk_bytes, uint32_t readers,
                       enum message_kind *kind);

extern const ridl_contract *chosen_contract;

/* What a loan needs. */
size_t contract_room(ridl_role role);

/* `message` is NULL, and nothing is done, where the contract has no such role. */
void contract_write(ridl_role role, void *message, uint64_t place);
void contract_check(ridl_role role, const void *message, uint64_t place);

#endif
