#include "tools/bag/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[BAG_ERROR_SIZE];

const char *bag_last_error(void)
{
    return last_error;
}

void bag_explain(const char *format, ...)
{
    int error = errno;
    char sentence[BAG_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    /* It may quote a bag's text, and is likely to be printed. */
    for (char *at = sentence; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    memcpy(last_error, sentence, strlen(sentence) + 1);
    errno = error;
}

void bag_explain_errno(int error)
{
    char meaning[128];
    bag_explain("%s: %s", last_error, strerror_r(error, meaning, sizeof meaning));
}
