/* Records the sentence that bag_last_error gives. Each call returns its status. */
#ifndef RIDL_TOOLS_BAG_ERROR_H
#define RIDL_TOOLS_BAG_ERROR_H

#include "tools/bag/channel.h"

#include <errno.h>

enum {
    BAG_ERROR_SIZE = 1536
};

/* The arguments may include bag_last_error(). */
__attribute__((cold, format(printf, 1, 2))) void bag_explain(const char *format, ...);
void bag_explain_errno(int error);

#define bag_fail(status, ...) (bag_explain(__VA_ARGS__), (ridl_status)(status))
#define bag_fail_errno(...)                                                                        \
    (bag_explain(__VA_ARGS__), bag_explain_errno(errno), (ridl_status)RIDL_SYSTEM)
#define bag_fail_memory() bag_fail(RIDL_SYSTEM, "there is not enough memory")

/* For a call of libridl. */
static inline ridl_status bag_relay(ridl_status status)
{
    return status == RIDL_OK ? status : bag_fail(status, "%s", ridl_last_error());
}

#endif
