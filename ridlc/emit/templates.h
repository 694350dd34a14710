/* The typed API of each kind of contract, as templates. A row declares the one name that is the
 * contract's prefix and the row's suffix, and that name is checked for clashes like any other.
 *
 *   $N   that name                 $I $O $R   the struct of the input, output or result role
 *   $X   the contract's prefix     $M         that of a stream's one role
 *   $i[a|b] $r[a|b]                a if the contract has an input, or a result; otherwise b
 */
#ifndef RIDLC_EMIT_TEMPLATES_H
#define RIDLC_EMIT_TEMPLATES_H

#include <ridl/descriptor.h>

/* What a contract may have, beside a bit for each of its roles. */
enum {
    TRAIT_INTERRUPTIBLE = 1 << RIDL_ROLE_COUNT
};

typedef struct wrapper {
    unsigned kinds; /* a bit for each that it is for */
    unsigned needs; /* roles and traits */
    const char *suffix;
    const char *text;
} wrapper;

/* A row with no suffix ends it. */
extern const wrapper wrapper_templates[];

#endif
