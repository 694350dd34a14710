#include "runtime/node/description.h"

#include "ridlc/schema/definition.h"
#include "transport/os/fd.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

void terms_describe(struct terms *terms, const ridl_contract *contract)
{
    snprintf(terms->contract, sizeof terms->contract, "%s", contract->id);
    terms->kind = contract->kind;
    terms->major_version = contract->major_version;
    terms->minor_version = contract->minor_version;
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++) {
        const ridl_type *type = contract->types[role];
        snprintf(terms->types[role].name, TYPE_NAME_SIZE, "%s", type ? type->name : "");
        snprintf(terms->types[role].hash, TYPE_HASH_SIZE, "%s", type ? type->hash : "");
    }
}

static bool write_texts(int file, const ridl_contract *contract)
{
    bool written = true;
    for (const char *const *piece = contract->text; piece && *piece; piece++)
        written &= dprintf(file, "%s", *piece) >= 0;
    for (size_t role = 0; role < RIDL_ROLE_COUNT && written; role++) {
        const ridl_type *type = contract->types[role];
        char *definition = type ? schema_definition(type) : NULL;
        written = (definition || !type) && dprintf(file, "%c%s%c%s", 0, type ? type->name : "", 0,
                                                   definition ? definition : "") >= 0;
        free(definition);
    }
    return written && dprintf(file, "%c", 0) >= 0;
}

ridl_status description_write(const ridl_contract *contract, int *file)
{
    fd_begin();
    *file = fd_end(memfd_create("ridl-contract", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (*file >= 0 && write_texts(*file, contract) &&
        fcntl(*file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0)
        return RIDL_OK;
    fd_close(file);
    return fail_errno("cannot describe %s to the broker", contract->id);
}
