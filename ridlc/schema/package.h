/* Which package a file lies in, and so what its type is called. */
#ifndef RIDLC_SCHEMA_PACKAGE_H
#define RIDLC_SCHEMA_PACKAGE_H

#include "ridlc/schema/names.h"

typedef struct package {
    const char *name; /* from package.xml, or else the folder's */
    const char *folder;
} package;

/* The nearest folder, from here up, that has a package.xml or that we reach from its msg, srv or
 * action folder. NULL if there is none. */
const package *package_around(schema_store *store, const char *folder);

/* By the extension, and msg for .idl; NULL for any other file. */
const type_family *family_of_file(const char *path);

bool is_idl_file(const char *path);

/* An install has each .msg, .srv and .action file again as .idl, beside it. */
bool is_generated_idl(schema_store *store, const char *path);

/* "pkg/msg/T" for a file with a family, unchecked; NULL outside any package. */
const char *package_type_name(schema_store *store, const char *path);

/* "/" is its own. */
const char *path_parent(schema_store *store, const char *path);

/* With links and dots resolved, or as it is if that fails. */
const char *path_real(schema_store *store, const char *path);

bool path_has(schema_store *store, const char *folder, const char *name);

#endif
