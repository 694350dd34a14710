/* The layout is that of ROS 2's rosidl_adapter, line for line. */
#include "ridlc/schema/idl/idl.h"
#include "ridlc/schema/utf8.h"
#include "ridlc/schema/value.h"

#include <stdlib.h>
#include <string.h>
#include <uchar.h>

typedef struct writer {
    arena *memory;
    strbuf *text;
    dict *typedefs;
} writer;

#define PUT(self, ...) strbuf_printf((self)->memory, (self)->text, __VA_ARGS__)

/* With `by` for each of `marks`, or each run of them. */
static const char *replaced(writer *self, const char *text, const char *marks, const char *by)
{
    strbuf result = {0};
    while (*text) {
        size_t length = strcspn(text, marks), run = strspn(text + length, marks);
        strbuf_printf(self->memory, &result, "%.*s%s", (int)length, text, run ? by : "");
        text += length + run;
    }
    return strbuf_text(&result);
}

static const char *from_utf16(writer *self, const char16_t *units)
{
    strbuf text = {0};
    while (*units) {
        char bytes[4];
        strbuf_add(self->memory, &text, bytes, utf8_encode(utf16_next(&units), bytes));
    }
    return strbuf_text(&text);
}

/* As IDL has it, or `in_tuple` as Python does. */
static const char *literal(writer *self, ridl_item item, const void *items, size_t index,
                           bool in_tuple)
{
    static const char *const truths[2][2] = {{"FALSE", "TRUE"}, {"False", "True"}};
    char quote = in_tuple ? '\'' : '"';
    if (item == RIDL_ITEM_STRING)
        return value_quoted(self->memory, ((const char *const *)items)[index], quote);
    if (item == RIDL_ITEM_WSTRING)
        return value_quoted(self->memory, from_utf16(self, ((const char16_t *const *)items)[index]),
                            quote);
    if (item == RIDL_ITEM_BOOL)
        return truths[in_tuple][((const bool *)items)[index]];
    return value_number(self->memory, item, items, index);
}

static void put_default(writer *self, const ridl_field *field)
{
    const char *value = literal(self, field->item, field->defaults, 0, false);
    if (field->shape != RIDL_SHAPE_SINGLE) {
        strbuf tuple = {0};
        for (size_t i = 0; i < field->default_count; i++)
            strbuf_printf(self->memory, &tuple, "%s%s", i ? ", " : "(",
                          literal(self, field->item, field->defaults, i, true));
        strbuf_printf(self->memory, &tuple, "%s)", field->default_count == 1 ? "," : "");
        value = value_quoted(self->memory, tuple.data, '"');
    }
    PUT(self, "      @default (value=%s)\n", value);
}

static const char *item_type(writer *self, const ridl_field *field)
{
    if (field->type)
        return replaced(self, field->type->name, "/", "::");
    const char *keyword = idl_keyword(field->item);
    return field->string_bound ? arena_printf(self->memory, "%s<%u>", keyword, field->string_bound)
                               : keyword;
}

static const char *field_type(writer *self, const ridl_field *field)
{
    const char *item = item_type(self, field);
    if (field->shape == RIDL_SHAPE_ARRAY)
        return replaced(self, arena_printf(self->memory, "%s:%u", item, field->length), ":<>",
                        "__");
    if (field->shape == RIDL_SHAPE_SINGLE)
        return item;
    return field->length ? arena_printf(self->memory, "sequence<%s, %u>", item, field->length)
                         : arena_printf(self->memory, "sequence<%s>", item);
}

static void put_typedefs(writer *self, const ridl_field *array)
{
    const char *item = item_type(self, array), *name = field_type(self, array);
    const char *flat = array->type ? replaced(self, item, ":", "__") : item;
    if (array->type && dict_mark(self->memory, &self->typedefs, flat))
        PUT(self, "    typedef %s %s;\n", item, flat);
    if (dict_mark(self->memory, &self->typedefs, name))
        PUT(self, "    typedef %s %s[%u];\n", flat, name, array->length);
}

static void put_struct(writer *self, const schema_message *message)
{
    const char *name = basename(message->type.name);
    const ridl_field *fields = message->fields;
    size_t count = message->type.field_count;
    for (size_t i = 0; i < count; i++)
        if (fields[i].shape == RIDL_SHAPE_ARRAY)
            put_typedefs(self, &fields[i]);
    if (message->constant_count) {
        PUT(self, "    module %s_Constants {\n", name);
        for (size_t i = 0; i < message->constant_count; i++) {
            const schema_constant *constant = &message->constants[i];
            PUT(self, "      const %s %s = %s;\n", idl_keyword(constant->item), constant->name,
                literal(self, constant->item, constant->value, 0, false));
        }
        PUT(self, "    };\n");
    }
    PUT(self, "    struct %s {\n%s", name, count ? "" : "      uint8 " SCHEMA_FILLER ";\n");
    for (size_t i = 0; i < count; i++) {
        PUT(self, "%s", i ? "\n" : "");
        if (fields[i].default_count)
            put_default(self, &fields[i]);
        PUT(self, "      %s %s;\n", field_type(self, &fields[i]), fields[i].name);
    }
    PUT(self, "    };\n");
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void put_includes(writer *self, const schema_unit *unit)
{
    const char **names = NULL;
    size_t count = 0;
    dict *seen = NULL;
    for (size_t part = 0; part < SCHEMA_MAX_PARTS && unit->messages[part]; part++) {
        const ridl_type *type = &unit->messages[part]->type;
        for (size_t i = 0; i < type->field_count; i++) {
            const ridl_type *used = type->fields[i].type;
            const schema_unit *owner = used ? schema_message_of(used)->unit : NULL;
            const char *name = !owner                           ? NULL
                               : owner->idl && owner->idl->name ? owner->idl->name
                                                                : owner->name;
            if (name && dict_mark(self->memory, &seen, name))
                ARENA_PUSH(self->memory, names, count, name);
        }
    }
    if (names)
        qsort(names, count, sizeof *names, by_text);
    for (size_t i = 0; i < count; i++)
        PUT(self, "#include \"%s.idl\"\n", names[i]);
}

void idl_write_unit(schema_store *store, strbuf *text, const schema_unit *unit)
{
    writer self = {.memory = &store->memory, .text = text};
    type_name name;
    if (!type_name_parse(store, unit->place, unit->name, NULL, &name))
        return;
    const char *family = name.family->word;
    PUT(&self,
        "// generated from rosidl_adapter/resource/%s.idl.em\n"
        "// with input from %s.%s\n"
        "// generated code does not contain a copyright notice\n\n",
        family, unit->name, family);
    put_includes(&self, unit);
    PUT(&self, "\nmodule %s {\n  module %s {\n", name.package, family);
    for (size_t part = 0; part < SCHEMA_MAX_PARTS && unit->messages[part]; part++)
        put_struct(&self, unit->messages[part]);
    PUT(&self, "  };\n};\n");
}
