/* Types and contracts as text, and back: what a recording needs to be read with no source files.
 *
 * All is thread-safe. Only ridl_type_load blocks, to read files. Texts are copied. A text that is
 * given out is freed with free, and is NULL if there is no memory. A faulty text is RIDL_INVALID,
 * with its line and column. */
#ifndef RIDL_DEFINITION_H
#define RIDL_DEFINITION_H

#include <ridl/descriptor.h>
#include <ridl/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The complete ros2msg definition, with headings such as "MSG: std_msgs/msg/Header". */
RIDL_API char *ridl_type_definition(const ridl_type *type);

/* The same with "MSG: std_msgs/Header", which is what rosbag2 writes and bag viewers read. */
RIDL_API char *ridl_type_bag_definition(const ridl_type *type);

/* The type `name`, from its complete definition in ros2msg or ros2idl; the text shows which. No
 * file is read. `name` is "pkg/msg/T", "pkg/T", or a part such as "pkg/srv/T_Request" or
 * "pkg/srv/T_Event", whose definition may be that of the whole service or action. */
RIDL_API ridl_status ridl_type_parse(const char *name, const char *text, size_t length,
                                     const ridl_type **type);

/* The type `name`, from the folders of RIDL_PATH or else the catalog. */
RIDL_API ridl_status ridl_type_load(const char *name, const ridl_type **type);

/* For a type from either call above, and with it those that it uses. */
RIDL_API void ridl_type_free(const ridl_type *type);

/* A whole .ridl file. With the name and definition of each of its `types`, it is all that
 * ridl_contract_parse needs. */
RIDL_API char *ridl_contract_text(const ridl_contract *contract);

typedef struct ridl_definition {
    const char *name; /* the type's; NULL: this one is skipped */
    const char *text; /* as for ridl_type_parse */
    size_t length;
} ridl_definition;

/* The contract `id`, from its text and the complete definitions of its types. No file is read.
 * The caller frees it with ridl_contract_free. */
RIDL_API ridl_status ridl_contract_parse(const char *id, const char *text,
                                         const ridl_definition *definitions, size_t count,
                                         const ridl_contract **contract);

/* A contract of version 1.0, for data that has none. `id` is two or more snake_case words, as in
 * "ros/camera/depth". `types` has NULL for a role that is absent, and is copied. The caller frees
 * it with ridl_contract_free. */
RIDL_API ridl_status ridl_contract_make(const char *id, ridl_kind kind,
                                        const ridl_type *const types[RIDL_ROLE_COUNT],
                                        const ridl_contract **contract);

#ifdef __cplusplus
}
#endif

#endif
