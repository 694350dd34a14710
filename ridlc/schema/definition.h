/* Complete ros2msg definitions, from descriptors alone. Thread-safe. The caller frees the text;
 * NULL means that there is no memory. schema_add_definition reads it back. */
#ifndef RIDLC_SCHEMA_DEFINITION_H
#define RIDLC_SCHEMA_DEFINITION_H

#include <ridl/descriptor.h>

#define DEFINITION_RULE                                                                            \
    "================================================================================\n"

char *schema_definition(const ridl_type *type);

/* With rosbag2's headings: "MSG: pkg/T" for "MSG: pkg/msg/T". */
char *schema_bag_definition(const ridl_type *type);

/* A descriptor's `text` as one string. */
char *schema_joined(const char *const *pieces);

/* Of a whole service or action, given its parts in the file's order. */
char *schema_definition_of_parts(const ridl_type *const *parts, size_t count);

#endif
