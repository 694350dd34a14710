/* What the writers need of a growing text. */
#ifndef RIDL_TOOLS_TEXT_BUFFER_H
#define RIDL_TOOLS_TEXT_BUFFER_H

#include "tools/text/text.h"

#include <string.h>

bool text_grow(struct text *text, size_t size);

/* Room for `size` more bytes, of which the caller adds to `length` those that it uses. NULL if
 * there is no memory. */
static inline char *text_room(struct text *text, size_t size)
{
    bool fits = text->capacity - text->length > size || text_grow(text, size);
    return fits ? text->data + text->length : NULL;
}

static inline void text_append(struct text *text, const void *bytes, size_t size)
{
    char *room = text_room(text, size);
    if (room) {
        memcpy(room, bytes, size);
        text->length += size;
    }
}

static inline void text_put(struct text *text, char character)
{
    text_append(text, &character, 1);
}

#endif
