#include "tools/text/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

bool text_grow(struct text *text, size_t size)
{
    size_t capacity = MAX(2 * text->capacity, text->length + size + 256);
    char *data = text->failed ? NULL : realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_add(struct text *text, const char *words)
{
    text_append(text, words, strlen(words));
}

void text_printf(struct text *text, const char *format, ...)
{
    char *words;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&words, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    text_append(text, words, (size_t)length);
    free(words);
}
