#include "ridlc/schema/definition.h"

#include "ridlc/schema/closure.h"

#include <stdlib.h>
#include <string.h>

/* With no `text`, it only measures. */
typedef struct writer {
    char *text;
    size_t length;
    bool short_headings;
} writer;

static void put_some(writer *out, const char *text, size_t length)
{
    if (out->text)
        memcpy(out->text + out->length, text, length);
    out->length += length;
}

static void put(writer *out, const char *text)
{
    put_some(out, text, strlen(text));
}

static void put_pieces(writer *out, const char *const *piece)
{
    for (; piece && *piece; piece++)
        put(out, *piece);
}

static void put_heading(writer *out, const char *name)
{
    const char *family = out->short_headings ? strstr(name, "/msg/") : NULL;
    put(out, DEFINITION_RULE "MSG: ");
    put_some(out, name, family ? (size_t)(family - name) : 0);
    put(out, family ? family + strlen("/msg") : name);
    put(out, "\n");
}

static void put_all(writer *out, const ridl_type *const *parts, size_t count,
                    const ridl_type *const *used)
{
    for (size_t i = 0; i < count; i++) {
        put(out, i ? "---\n" : "");
        put_pieces(out, parts[i]->text);
    }
    for (; *used; used++) {
        put_heading(out, (*used)->name);
        put_pieces(out, (*used)->text);
    }
}

static char *define(const ridl_type *const *parts, size_t count, bool short_headings)
{
    const ridl_type **used = schema_closure(parts, count);
    if (!used)
        return NULL;
    writer out = {.short_headings = short_headings};
    put_all(&out, parts, count, used);
    out = (writer){calloc(out.length + 1, 1), 0, short_headings};
    put_all(&out, parts, count, used);
    free(used);
    return out.text;
}

char *schema_definition_of_parts(const ridl_type *const *parts, size_t count)
{
    return define(parts, count, false);
}

char *schema_definition(const ridl_type *type)
{
    return define(&type, 1, false);
}

char *schema_bag_definition(const ridl_type *type)
{
    return define(&type, 1, true);
}

char *schema_joined(const char *const *pieces)
{
    writer out = {0};
    put_pieces(&out, pieces);
    out = (writer){.text = calloc(out.length + 1, 1)};
    put_pieces(&out, pieces);
    return out.text;
}
