#include "ridlc/schema/definition.h"

#include "ridlc/schema/closure.h"

#include <stdlib.h>
#include <string.h>

#define HALF_RULE "========================================"

/* With no `text`, it only measures. */
typedef struct writer {
    char *text;
    size_t length;
} writer;

static void put(writer *out, const char *text)
{
    if (out->text)
        stpcpy(out->text + out->length, text);
    out->length += strlen(text);
}

static void put_type(writer *out, const ridl_type *type)
{
    for (const char *const *piece = type->text; piece && *piece; piece++)
        put(out, *piece);
}

static void put_all(writer *out, const ridl_type *const *parts, size_t count,
                    const ridl_type *const *used)
{
    for (size_t i = 0; i < count; i++) {
        put(out, i ? "---\n" : "");
        put_type(out, parts[i]);
    }
    for (; *used; used++) {
        put(out, HALF_RULE HALF_RULE "\nMSG: ");
        put(out, (*used)->name);
        put(out, "\n");
        put_type(out, *used);
    }
}

char *schema_definition_of_parts(const ridl_type *const *parts, size_t count)
{
    const ridl_type **used = schema_closure(parts, count);
    if (!used)
        return NULL;
    writer out = {0};
    put_all(&out, parts, count, used);
    out = (writer){.text = calloc(out.length + 1, 1)};
    put_all(&out, parts, count, used);
    free(used);
    return out.text;
}

char *schema_definition(const ridl_type *type)
{
    return schema_definition_of_parts(&type, 1);
}
