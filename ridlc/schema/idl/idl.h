/* OMG IDL, as ROS 2 uses it. Each struct is rewritten as .msg text, which then goes the way of any
 * other, though its faults are shown at the IDL that caused them. */
#ifndef RIDLC_SCHEMA_IDL_IDL_H
#define RIDLC_SCHEMA_IDL_IDL_H

#include "ridlc/schema/names.h"

/* A file, or one section of a complete definition. */
typedef struct idl_file {
    const char *name; /* "pkg/msg/T"; NULL for a file outside any package */
    schema_place start;
    const char *end;
    bool is_section, is_parsed;
    struct idl_file **includes;
    size_t include_count;
    schema_unit **units;
    size_t unit_count;
} idl_file;

/* Parses it once, and enters its types in the store. NULL comes with a report. */
idl_file *idl_add_file(schema_store *store, const char *path);

/* All sections are declared before any is parsed, since they may include one another. */
idl_file *idl_declare_section(schema_store *store, const char *name, schema_place start,
                              const char *end);
void idl_parse(schema_store *store, idl_file *file);

/* Follows `#include "path"`, if that leads to IDL. A struct is found by its name in any case. */
void idl_include(schema_store *store, idl_file *file, schema_place place, const char *path);

/* The complete ros2idl definition of a built unit of types. */
const char *idl_definition(schema_store *store, const schema_unit *unit);

/* The IDL that ROS 2 makes of a .msg, .srv or .action file, less the comments. */
void idl_write_unit(schema_store *store, strbuf *text, const schema_unit *unit);

/* As ROS 2 writes a primitive. */
const char *idl_keyword(ridl_item item);

#endif
