/* What the user names, as against what a search finds. */
#ifndef RIDLC_SCHEMA_GIVEN_H
#define RIDLC_SCHEMA_GIVEN_H

#include "ridlc/schema/contract.h"

/* A file, or a folder's files. */
void given_add_path(schema_store *store, const char *path);

/* The interfaces of a file that are not excluded. */
void given_add_contracts(schema_store *store, const contract_file *file);

void given_exclude(schema_store *store, const char *pattern);

/* Warns of each exclusion that has left nothing out. */
void given_check_exclusions(schema_store *store);

#endif
