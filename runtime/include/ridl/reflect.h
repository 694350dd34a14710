/* Looking things up in descriptors, for code that has no generated header. All is thread-safe, and
 * nothing blocks. <ridl/message.h> has the untyped calls that read and build messages. */
#ifndef RIDL_REFLECT_H
#define RIDL_REFLECT_H

#include <ridl/descriptor.h>
#include <ridl/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The field at a path such as "pose.position.x", which may pass through messages but not through
 * arrays or sequences. `*offset` is from the start of the struct; `offset` may be NULL. NULL, with
 * the reason, if there is none. */
RIDL_API const ridl_field *ridl_find_field(const ridl_type *type, const char *path, size_t *offset);

/* The first annotation `key` of the interface itself, or NULL. */
RIDL_API const ridl_annotation *ridl_find_annotation(const ridl_contract *contract,
                                                     const char *key);

/* Of two names, the one that `typed` is more likely a slip for, or NULL if it is close to neither.
 * `best` may be NULL, so a list is searched with `best = ridl_likelier_name(typed, best, each)`. */
RIDL_API const char *ridl_likelier_name(const char *typed, const char *best, const char *name);

#ifdef __cplusplus
}
#endif

#endif
