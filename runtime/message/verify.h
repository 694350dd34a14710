/* Checks a message that came from outside, so that every accessor is then safe on it. */
#ifndef RIDL_RUNTIME_MESSAGE_VERIFY_H
#define RIDL_RUNTIME_MESSAGE_VERIFY_H

#include <ridl/descriptor.h>
#include <ridl/status.h>

/* `bytes` is 16-byte aligned, and is to be a prefix and one whole message of `type`. RIDL_INVALID
 * names what is wrong. It only reads, allocates nothing, and takes time linear in `size`. */
ridl_status message_verify(const ridl_type *type, const void *bytes, size_t size);

#endif
