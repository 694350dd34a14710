/* For JSON objects that are no messages. */
#ifndef RIDL_TOOLS_TEXT_MEMBERS_H
#define RIDL_TOOLS_TEXT_MEMBERS_H

#include "tools/text/text.h"

/* Adds `"key":value`, after a comma unless it is an object's first. */
void json_key(struct text *text, const char *key);
void json_string(struct text *text, const char *key, const char *value);

/* Begins an object in an array. */
void json_item(struct text *text);

#endif
