/* Records the sentence that ridl_last_error gives. Each call returns its status, so a failure is
 * `return fail(...)`. Sentences start in lower case, name the cause, and have no full stop. */
#ifndef RIDL_TRANSPORT_OS_ERROR_H
#define RIDL_TRANSPORT_OS_ERROR_H

#include <ridl/status.h>

enum {
    ERROR_TEXT_SIZE = 768
};

/* The arguments may include ridl_last_error(), to add context to it. */
__attribute__((cold, format(printf, 2, 3))) ridl_status fail(ridl_status status, const char *format,
                                                             ...);

/* RIDL_SYSTEM, with errno's meaning added, and the limit's name and value if one was hit. */
__attribute__((cold, format(printf, 1, 2))) ridl_status fail_errno(const char *format, ...);

/* Adds to the last sentence the limit, if one is set, that makes a call fail with `error`. */
void fail_name_limit(int error);

/* Keeps only the pointer, for results that a polling loop gets a million times a second. */
ridl_status fail_static(ridl_status status, const char *sentence);

#endif
