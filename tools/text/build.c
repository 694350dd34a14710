#include "tools/text/build.h"

#include "tools/text/buffer.h"
#include "tools/text/number.h"
#include "tools/text/value.h"

#include <ridl/ridl.h>

#include <nettle/base64.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistr.h>

struct build {
    struct document *document;
    void *loan; /* without one, every place is NULL */
    int64_t now;
    size_t room;
    struct text bytes; /* the last string or base64, converted */
    struct text given; /* for each field of the open mappings, whether it has been set */
};

/* A step of the way to a value. */
struct step {
    const struct step *before;
    const char *name; /* NULL: an item */
    size_t index;
    const struct node *node;
};

static bool set_field(struct build *build, const struct step *step, const ridl_field *field,
                      char *place);

static void write_path(struct text *text, const struct step *step)
{
    if (!step->before)
        return;
    write_path(text, step->before);
    if (step->name)
        text_printf(text, "%s%s", step->before->before ? "." : "", step->name);
    else
        text_printf(text, "[%zu]", step->index);
}

__attribute__((format(printf, 3, 4))) static bool
refuse(struct build *build, const struct step *step, const char *format, ...)
{
    char reason[TEXT_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    struct text path = {0};
    write_path(&path, step);
    snprintf(build->document->error, TEXT_ERROR_SIZE, "line %u: %.*s%s%.500s", step->node->line,
             (int)path.length, path.length ? path.data : "", path.length ? ": " : "", reason);
    free(path.data);
    return false;
}

static const char *word_of(const struct build *build, const struct node *node)
{
    return node_word(build->document, node);
}

static bool is_null(const struct build *build, const struct node *node)
{
    const char *word = word_of(build, node);
    return node->kind == NODE_PLAIN && (!*word || !strcmp(word, "~") || !strcasecmp(word, "null"));
}

static bool refuse_kind(struct build *build, const struct step *step, const char *wanted)
{
    const struct node *node = step->node;
    if (node->kind > NODE_QUOTED)
        return refuse(build, step, "expected %s, not a %s", wanted,
                      node->kind == NODE_LIST ? "list" : "mapping");
    const char *word = word_of(build, node);
    return refuse(build, step, "expected %s, not '%.60s'%s", wanted, word,
                  strchr(word, ':') ? "; put a space after the colon" : "");
}

static bool decode_base64(struct build *build, const struct step *step, const struct node *node)
{
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    build->bytes.length = 0;
    char *room = text_room(&build->bytes, BASE64_DECODE_LENGTH((size_t)node->count));
    if (!room)
        return refuse(build, step, "out of memory");
    return (node->kind <= NODE_QUOTED &&
            base64_decode_update(&context, &build->bytes.length, (uint8_t *)room, node->count,
                                 word_of(build, node)) &&
            base64_decode_final(&context)) ||
           refuse(build, step, "bytes are a list of numbers or base64, and '%.60s' is neither",
                  word_of(build, node));
}

/* Leaves the string's bytes or UTF-16 units in `bytes`. */
static bool convert_string(struct build *build, const struct step *step, bool is_wide)
{
    const struct node *node = step->node;
    if (node->kind == NODE_MAPPING && node->count == 2 &&
        strcmp(word_of(build, node + 1), "base64") == 0)
        return decode_base64(build, step, node_resolved(build->document, node + 2));
    if (node->kind > NODE_QUOTED || (node->count > 0 && is_null(build, node)))
        return refuse_kind(build, step, "a string, which may need quotes");
    const uint8_t *word = (const uint8_t *)word_of(build, node);
    if (u8_check(word, node->count))
        return refuse(build, step, "it has an escape that is no Unicode character");
    build->bytes.length = 0;
    size_t count = node->count;
    void *room = text_room(&build->bytes, 2 * count);
    if (!room)
        return refuse(build, step, "out of memory");
    if (is_wide && count > 0)
        u8_to_u16(word, node->count, room, &count); /* it fits, so nothing is allocated */
    else
        memcpy(room, word, count);
    build->bytes.length = count << is_wide;
    return true;
}

static bool set_string(struct build *build, const struct step *step, const ridl_field *field,
                       void *place)
{
    bool is_wide = field->item == RIDL_ITEM_WSTRING;
    if (!convert_string(build, step, is_wide))
        return false;
    size_t size = build->bytes.length, count = size >> is_wide;
    text_append(&build->bytes, u"", sizeof u"");
    const void *units = build->bytes.data;
    if (build->bytes.failed)
        return refuse(build, step, "out of memory");
    if (is_wide && (size % 2 || u16_strlen(units) != count))
        return refuse(build, step, "a wstring is whole UTF-16 units, none of them zero");
    if (field->string_bound && count > field->string_bound)
        return refuse(build, step, "it has %zu %s, and the most is %u", count,
                      is_wide ? "UTF-16 units" : "bytes", field->string_bound);
    build->room += size + 2 * sizeof(char16_t);
    return !place ||
           (is_wide ? ridl_set_wstring(build->loan, place, units)
                    : ridl_set_string_n(build->loan, place, units, count)) == RIDL_OK ||
           refuse(build, step, "%s", ridl_last_error());
}

static bool set_number(struct build *build, const struct step *step, const ridl_field *field,
                       void *place)
{
    char error[TEXT_ERROR_SIZE];
    const char *word = word_of(build, step->node);
    if (!*word || strlen(word) != step->node->count)
        return refuse_kind(build, step, field->item == RIDL_ITEM_BOOL ? "a bool" : "a number");
    return number_read(field, word, place ? place : &(uint64_t){0}, error) ||
           refuse(build, step, "%s", error);
}

/* As ros2 topic pub: `now` for a time, and `auto` for a header with that time. */
static bool set_stamp(struct build *build, const char *word, const ridl_type *type, char *place)
{
    bool is_header = !strcmp(word, "auto") && !strcmp(type->name, "std_msgs/msg/Header");
    if (!is_header &&
        (strcmp(word, "now") != 0 || strcmp(type->name, "builtin_interfaces/msg/Time") != 0))
        return false;
    int64_t parts[] = {build->now / RIDL_MS(1000), build->now % RIDL_MS(1000)};
    static const char *const paths[] = {"sec", "nanosec", "stamp.sec", "stamp.nanosec"};
    for (size_t i = 0, offset; i < 2; i++) {
        const ridl_field *field = ridl_find_field(type, paths[2 * (size_t)is_header + i], &offset);
        if (!field || field->item_size != sizeof(int32_t))
            return false;
        if (place)
            memcpy(place + offset, &(int32_t){(int32_t)parts[i]}, sizeof(int32_t));
    }
    return true;
}

static bool set_message(struct build *build, const struct step *step, const ridl_type *type,
                        char *place)
{
    if (step->node->kind != NODE_MAPPING)
        return is_null(build, step->node) ||
               set_stamp(build, word_of(build, step->node), type, place) ||
               refuse_kind(build, step, "a mapping such as {field: value}");
    size_t given = build->given.length;
    if (!text_room(&build->given, type->field_count))
        return refuse(build, step, "out of memory");
    memset(build->given.data + given, 0, type->field_count);
    build->given.length += type->field_count;

    const struct node *key = step->node + 1;
    for (uint32_t pair = 0, index = 0; pair < step->node->count / 2; pair++) {
        char error[TEXT_ERROR_SIZE];
        const struct node *value = key + key->span;
        const ridl_field *field =
            find_member(type, word_of(build, node_resolved(build->document, key)), index, error);
        if (!field)
            return refuse(build, &(struct step){step->before, step->name, step->index, key}, "%s",
                          error);
        struct step member = {step, field->name, 0, node_resolved(build->document, value)};
        index = (uint32_t)(field - type->fields);
        if (build->given.data[given + index++]++)
            return refuse(build, &member, "it is given twice");
        if (!set_field(build, &member, field, place ? place + field->offset : NULL))
            return false;
        key = value + value->span;
    }
    build->given.length = given;
    return true;
}

static bool set_item(struct build *build, const struct step *step, const ridl_field *field,
                     char *place)
{
    if (field->type)
        return set_message(build, step, field->type, place);
    return (is_string(field->item) ? set_string : set_number)(build, step, field, place);
}

/* At least what the default strings and sequences of a new item take. */
static size_t room_for_defaults(const ridl_type *type)
{
    size_t room = 0;
    for (uint32_t f = 0;
         type && type->flags & RIDL_TYPE_HAS_HANDLE_DEFAULTS && f < type->field_count; f++) {
        const ridl_field *field = &type->fields[f];
        if (field->shape == RIDL_SHAPE_SEQUENCE)
            room += RIDL_ROOM(char, (size_t)field->default_count * field->item_size);
        else
            room += (field->length ? field->length : 1) * room_for_defaults(field->type);
        for (uint32_t i = 0; is_string(field->item) && i < field->default_count; i++) {
            const void *units = ((const void *const *)field->defaults)[i];
            room += 2 * ((field->item == RIDL_ITEM_STRING ? strlen(units) : u16_strlen(units)) + 2);
        }
    }
    return room;
}

/* Moves `*place` from the field to its `count` items. */
static bool make_items(struct build *build, const struct step *step, const ridl_field *field,
                       size_t count, char **place)
{
    if (field->shape == RIDL_SHAPE_ARRAY)
        return count == field->length ||
               refuse(build, step, "it has %zu items, and must have %u", count, field->length);
    if (field->length && count > field->length)
        return refuse(build, step, "it has %zu items, and the most is %u", count, field->length);
    build->room += RIDL_ROOM(char, count *(field->item_size + room_for_defaults(field->type)));
    return !*place || (*place = ridl_alloc_items(build->loan, *place, count)) ||
           refuse(build, step, "%s", ridl_last_error());
}

static bool is_cut_mark(const struct build *build, const struct node *node)
{
    const char *word = word_of(build, node);
    return node->kind == NODE_PLAIN && *word == '(' &&
           strcmp(word + 1 + strspn(word + 1, "0123456789"), " more)") == 0;
}

static bool set_field(struct build *build, const struct step *step, const ridl_field *field,
                      char *place)
{
    const struct node *node = step->node;
    if (field->shape == RIDL_SHAPE_SINGLE)
        return set_item(build, step, field, place);
    if (is_byte(field->item) && node->kind == NODE_QUOTED) {
        if (!decode_base64(build, step, node) ||
            !make_items(build, step, field, build->bytes.length, &place))
            return false;
        if (place)
            memcpy(place, build->bytes.data, build->bytes.length);
        return true;
    }
    if (node->kind != NODE_LIST)
        return refuse_kind(build, step,
                           is_byte(field->item) ? "a list, or base64 in quotes" : "a list");
    if (node->count > 0 && is_cut_mark(build, node + node->span - 1))
        return refuse(build, step, "an array was shortened; echo it with --full or --json");
    if (!make_items(build, step, field, node->count, &place))
        return false;
    const struct node *child = node + 1;
    for (size_t i = 0; i < node->count; i++, child += child->span) {
        struct step item = {step, NULL, i, node_resolved(build->document, child)};
        if (!set_item(build, &item, field, place ? place + i * field->item_size : NULL))
            return false;
    }
    return true;
}

bool build_message(struct document *document, const ridl_type *type, void *loan, int64_t now,
                   size_t *room)
{
    struct build build = {.document = document, .loan = loan, .now = now};
    bool good = set_message(&build, &(struct step){.node = document_root(document)}, type, loan);
    free(build.bytes.data);
    free(build.given.data);
    *room = build.room;
    return good;
}
