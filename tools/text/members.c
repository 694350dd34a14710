#include "tools/text/members.h"

#include <string.h>

static void add_comma(struct text *text)
{
    if (text->length && !strchr("{[", text->data[text->length - 1]))
        text_add(text, ",");
}

void json_key(struct text *text, const char *key)
{
    add_comma(text);
    text_printf(text, "\"%s\":", key);
}

void json_string(struct text *text, const char *key, const char *value)
{
    json_key(text, key);
    text_add_json_string(text, value);
}

void json_item(struct text *text)
{
    add_comma(text);
    text_add(text, "{");
}
