/* Writing numbers, strings and bytes, which JSON and YAML spell nearly alike. */
#ifndef RIDL_TOOLS_TEXT_SCALAR_H
#define RIDL_TOOLS_TEXT_SCALAR_H

#include "tools/text/number.h"

/* A single item that is no message. */
void scalar_write(struct text *text, const struct text_value *value, enum syntax syntax);

void string_write(struct text *text, const void *bytes, size_t size, enum syntax syntax);

/* In quotes. */
void base64_write(struct text *text, const void *bytes, size_t size);

#endif
