#include "ridlc/emit/emitter.h"

#include <string.h>

#define ITEM(name, c_type) [name] = {#name, c_type}
static const struct {
    const char *enumerator, *c_type;
} items[] = {
    ITEM(RIDL_ITEM_BOOL, "bool"),         ITEM(RIDL_ITEM_BYTE, "uint8_t"),
    ITEM(RIDL_ITEM_CHAR, "uint8_t"),      ITEM(RIDL_ITEM_INT8, "int8_t"),
    ITEM(RIDL_ITEM_UINT8, "uint8_t"),     ITEM(RIDL_ITEM_INT16, "int16_t"),
    ITEM(RIDL_ITEM_UINT16, "uint16_t"),   ITEM(RIDL_ITEM_INT32, "int32_t"),
    ITEM(RIDL_ITEM_UINT32, "uint32_t"),   ITEM(RIDL_ITEM_INT64, "int64_t"),
    ITEM(RIDL_ITEM_UINT64, "uint64_t"),   ITEM(RIDL_ITEM_FLOAT32, "float"),
    ITEM(RIDL_ITEM_FLOAT64, "double"),    ITEM(RIDL_ITEM_STRING, "ridl_str"),
    ITEM(RIDL_ITEM_WSTRING, "ridl_wstr"), ITEM(RIDL_ITEM_MESSAGE, NULL),
};

static const char *const shapes[] = {
    [RIDL_SHAPE_SINGLE] = "RIDL_SHAPE_SINGLE",
    [RIDL_SHAPE_ARRAY] = "RIDL_SHAPE_ARRAY",
    [RIDL_SHAPE_SEQUENCE] = "RIDL_SHAPE_SEQUENCE",
};

static void emit_member(emitter *self, const ridl_field *field)
{
    const char *type =
        field->type ? emit_struct_name(self, field->type) : items[field->item].c_type;
    const char *member = emit_member_name(self, field->name);
    if (field->shape == RIDL_SHAPE_SEQUENCE)
        emit(self, "    RIDL_SEQUENCE(%s) %s;", type, member);
    else if (field->shape == RIDL_SHAPE_ARRAY)
        emit(self, "    %s %s[%u];", type, member, field->length);
    else
        emit(self, "    %s %s;", type, member);

    bool bounded = field->shape == RIDL_SHAPE_SEQUENCE && field->length;
    if (bounded && field->string_bound)
        emit(self, " /* at most %u, of length %u at most */", field->length, field->string_bound);
    else if (bounded)
        emit(self, " /* at most %u */", field->length);
    else if (field->string_bound)
        emit(self, " /* of length %u at most */", field->string_bound);
    emit(self, "\n");
}

static void emit_struct(emitter *self, const schema_message *message, const char *name)
{
    emit(self, "\n");
    emit_comment(self, "", strbuf_text(&message->comment));
    emit(self, "typedef struct %s {\n", name);
    for (uint32_t i = 0; i < message->type.field_count; i++) {
        emit_comment(self, "    ", strbuf_text(&message->members[i].comment));
        emit_member(self, &message->fields[i]);
    }
    if (!message->type.field_count)
        emit(self, "    uint8_t unused_; /* C has no empty struct */\n");
    emit(self, "} %s;\n", name);
}

static void emit_constants(emitter *self, const schema_message *message, const char *name)
{
    emit(self, "%s", message->constant_count ? "\n" : "");
    for (size_t i = 0; i < message->constant_count; i++) {
        const schema_constant *constant = &message->constants[i];
        emitter value = {.memory = self->memory};
        emit_value(&value, constant->item, constant->value, 0);
        bool has_operator = strchr("-_", *value.out.data);
        emit_comment(self, "", strbuf_text(&constant->comment));
        emit(self, has_operator ? "#define %s (%s)\n" : "#define %s %s\n",
             emit_declare(self, "%s_%s", name, constant->name), value.out.data);
    }
}

/* Gives the array's name. */
static const char *emit_defaults(emitter *self, const ridl_field *field, const char *name)
{
    if (!field->default_count)
        return "NULL";
    const char *array = emit_declare(self, "%s_%s_default", name, field->name);
    const char *type = field->item == RIDL_ITEM_STRING    ? "char *const"
                       : field->item == RIDL_ITEM_WSTRING ? "char16_t *const"
                                                          : items[field->item].c_type;
    emit(self, "static const %s %s[] = {", type, array);
    for (uint32_t i = 0; i < field->default_count; i++) {
        emit(self, "%s", !i ? "" : i % 12 ? ", " : ",\n    ");
        emit_value(self, field->item, field->defaults, i);
    }
    emit(self, "};\n");
    return array;
}

/* Gives the array's name. */
static const char *emit_fields(emitter *self, const ridl_type *type, const char *name)
{
    if (!type->field_count)
        return "NULL";
    strbuf rows = {0};
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        const char *nested = field->type ? arena_printf(self->memory, "&%s_type",
                                                        emit_struct_name(self, field->type))
                                         : "NULL";
        strbuf_printf(self->memory, &rows, "    {\"%s\", %s, %s, %u, %u, %u, %u, %s, %s, %u},\n",
                      field->name, items[field->item].enumerator, shapes[field->shape],
                      field->offset, field->item_size, field->length, field->string_bound, nested,
                      emit_defaults(self, field, name), field->default_count);
    }
    const char *array = emit_declare(self, "%s_fields", name);
    emit(self,
         "static const ridl_field %s[] = {\n"
         "    /* name, item, shape, offset, item size, length, string bound, type, defaults */\n"
         "%s};\n",
         array, rows.data);
    return array;
}

static void emit_descriptor(emitter *self, const ridl_type *type, const char *name)
{
    emit(self, "\nRIDL_CHECK_SIZE(%s, %u, %u);\n", name, type->size, type->alignment);
    for (uint32_t i = 0; i < type->field_count; i++)
        emit(self, "RIDL_CHECK_OFFSET(%s, %s, %u);\n", name,
             emit_member_name(self, type->fields[i].name), type->fields[i].offset);
    emit(self, "\n");
    const char *fields = emit_fields(self, type, name);
    const char *text = emit_declare(self, "%s_text", name);
    emit_text(self, text, type->text);
    emit(self,
         "RIDL_UNUSED static const ridl_type %s = {\n"
         "    \"%s\",\n"
         "    \"%s\",\n"
         "    /* size */ %u, /* alignment */ %u, /* flags */ %u,\n"
         "    %u, %s,\n"
         "    %s,\n"
         "};\n",
         emit_declare(self, "%s_type", name), type->name, type->hash, type->size, type->alignment,
         type->flags, type->field_count, fields, text);
}

void emit_message(emitter *self, const schema_message *message)
{
    const char *name = emit_declare(self, "%s", emit_struct_name(self, &message->type));
    emit_struct(self, message, name);
    emit_constants(self, message, name);
    emit_descriptor(self, &message->type, name);
}
