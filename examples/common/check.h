#ifndef EXAMPLES_COMMON_CHECK_H
#define EXAMPLES_COMMON_CHECK_H

#include <ridl/status.h>

#include <err.h>
#include <stdlib.h>

/* Ends the program with the library's own sentence if a call failed. Peers need no goodbye. */
static inline void check(ridl_status status)
{
    if (status != RIDL_OK)
        errx(EXIT_FAILURE, "%s", ridl_last_error());
}

#endif
