#include "ridlc/schema/value.h"

#include "ridlc/schema/names.h"
#include "ridlc/schema/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

/* An item lies at the start, whatever its size. */
typedef union item_value {
    uint8_t bits8;
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    float float32;
    double float64;
    const char *string;
    const char16_t *wstring;
} item_value;

static const char escapes[] = "\\\"'nrt", meanings[] = "\\\"'\n\r\t";

/* A comment in another encoding does no harm, but a value would silently change. */
static const char *intact(schema_store *store, schema_place place, const char *text)
{
    if (!place.source->repaired || !strstr(text, UTF8_REPLACEMENT))
        return text;
    report_error(store, place, "this text is not UTF-8");
    report_suggestion(store, "save the file as UTF-8");
    return NULL;
}

const char *value_parse_quoted(schema_store *store, schema_place *place)
{
    const schema_place opening = *place;
    strbuf text = {0};
    const char *at = opening.at + 1;
    for (; *at != *opening.at && *at != '\n'; at++) {
        const char *escape = *at == '\\' ? strchr(escapes, at[1]) : NULL;
        strbuf_add(&store->memory, &text, escape ? &meanings[escape - escapes] : at, 1);
        at += escape != NULL;
    }
    place->at = at + (*at != '\n');
    if (*at != '\n')
        return intact(store, opening, strbuf_text(&text));
    report_error(store, opening, "this string has no closing %c on its line", *opening.at);
    return NULL;
}

/* Up to one of `stops`, less the blanks before it. */
static const char *parse_bare(schema_store *store, schema_place *place, const char *stops)
{
    const schema_place start = *place;
    const char *end = start.at;
    while (!strchr(stops, *(place->at = utf8_skip_blanks(place->at))))
        end = ++place->at;
    return intact(store, start, arena_copy(&store->memory, start.at, (size_t)(end - start.at)));
}

static bool to_bool(schema_store *store, schema_place place, const char *text, item_value *value)
{
    value->bits8 = strcasecmp_l(text, "true", store->c_locale) == 0 || strcmp(text, "1") == 0;
    if (value->bits8 || strcasecmp_l(text, "false", store->c_locale) == 0 || strcmp(text, "0") == 0)
        return true;
    report_error(store, place, "'%.80s' is not a bool, which is true or false", text);
    return false;
}

static bool to_integer(schema_store *store, schema_place place, const char *text,
                       const primitive *type, item_value *value)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    int mark = *digits == '0' ? digits[1] | 0x20 : 0;
    int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
    digits += base == 10 ? 0 : 2;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull_l(digits, &end, base, store->c_locale);

    uint64_t most = UINT64_MAX >> (64 - 8 * type->size + type->is_signed);
    uint64_t most_negative = type->is_signed ? most + 1 : 0;
    if (!isxdigit_l((unsigned char)*digits, store->c_locale) || *end || errno ||
        magnitude > (negative ? most_negative : most)) {
        report_error(store, place,
                     "'%.80s' is not a %s, which is a whole number from %s%llu to %llu", text,
                     type->name, type->is_signed ? "-" : "", (unsigned long long)most_negative,
                     (unsigned long long)most);
        return false;
    }
    uint64_t bits = negative ? -magnitude : magnitude;
    if (type->size == 1)
        value->bits8 = (uint8_t)bits;
    else if (type->size == 2)
        value->bits16 = (uint16_t)bits;
    else if (type->size == 4)
        value->bits32 = (uint32_t)bits;
    else
        value->bits64 = bits;
    return true;
}

static bool to_float(schema_store *store, schema_place place, const char *text, ridl_item item,
                     item_value *value)
{
    char *end;
    errno = 0;
    double number = item == RIDL_ITEM_FLOAT32
                        ? (value->float32 = strtof_l(text, &end, store->c_locale))
                        : (value->float64 = strtod_l(text, &end, store->c_locale));
    if (end == text || *end) {
        report_error(store, place, "'%.80s' is not a number", text);
        if (*end == ',')
            report_suggestion(store, "the decimal mark is '.'");
        return false;
    }
    if (errno == ERANGE && isinf(number)) {
        report_error(store, place, "'%.80s' is too large for a %s", text, primitive_of(item)->name);
        return false;
    }
    return true;
}

static const char16_t *to_utf16(schema_store *store, const char *text, size_t *length)
{
    char16_t *units = arena_alloc(&store->memory, (strlen(text) + 1) * sizeof *units);
    for (*length = 0; *text;) {
        uint32_t code = utf8_next(&text);
        if (code > 0xffff) {
            units[(*length)++] = (char16_t)(0xd800 + ((code - 0x10000) >> 10));
            code = 0xdc00 + (code & 0x3ff);
        }
        units[(*length)++] = (char16_t)code;
    }
    return units;
}

static bool to_string(schema_store *store, schema_place place, const char *text,
                      const ridl_field *field, item_value *value)
{
    size_t length = strlen(text);
    if (field->item == RIDL_ITEM_WSTRING)
        value->wstring = to_utf16(store, text, &length);
    else
        value->string = text;
    if (!field->string_bound || length <= field->string_bound)
        return true;
    report_error(store, place, "this string's length is %zu, and its bound is %u", length,
                 field->string_bound);
    return false;
}

/* Appends one item to `items`. */
static bool parse_item(schema_store *store, schema_place *place, const char *stops,
                       ridl_field *field, strbuf *items)
{
    const schema_place start = *place;
    const primitive *type = primitive_of(field->item);
    bool is_string = field->item == RIDL_ITEM_STRING || field->item == RIDL_ITEM_WSTRING;
    bool quoted = is_string && (*start.at == '"' || *start.at == '\'');
    const char *text = quoted ? value_parse_quoted(store, place) : parse_bare(store, place, stops);
    if (!text)
        return false;

    item_value value = {.bits64 = 0};
    bool converted;
    if (is_string)
        converted = to_string(store, start, text, field, &value);
    else if (field->item == RIDL_ITEM_BOOL)
        converted = to_bool(store, start, text, &value);
    else if (field->item == RIDL_ITEM_FLOAT32 || field->item == RIDL_ITEM_FLOAT64)
        converted = to_float(store, start, text, field->item, &value);
    else
        converted = to_integer(store, start, text, type, &value);
    strbuf_add(&store->memory, items, (const char *)&value,
               is_string ? sizeof value.string : type->size);
    field->defaults = items->data;
    field->default_count++;
    place->at = utf8_skip_blanks(place->at);
    return converted;
}

static bool parse_list(schema_store *store, schema_place *place, ridl_field *field)
{
    strbuf items = {0};
    if (*place->at != '[') {
        report_error(store, *place, "an array's default is a list, such as [1, 2]");
        return false;
    }
    do {
        place->at = utf8_skip_blanks(place->at + 1);
        if (strchr(",]#\n", *place->at))
            break;
        if (!parse_item(store, place, ",]#\n", field, &items))
            return false;
    } while (*place->at == ',');
    if (*place->at != ']') {
        report_error(store, *place, "expected %s", *place->at == ',' ? "a value" : "',' or ']'");
        return false;
    }
    place->at++;
    return true;
}

bool value_parse(schema_store *store, schema_place *place, ridl_field *field)
{
    const schema_place start = *place;
    if (field->shape == RIDL_SHAPE_SINGLE)
        return parse_item(store, place, "#\n", field, &(strbuf){0});
    if (!parse_list(store, place, field))
        return false;
    bool fixed = field->shape == RIDL_SHAPE_ARRAY;
    if (fixed ? field->default_count == field->length
              : !field->length || field->default_count <= field->length)
        return true;
    report_error(store, start, "this default has %u items, and the array holds %s %u",
                 field->default_count, fixed ? "exactly" : "at most", field->length);
    return false;
}

const char *value_quoted(arena *memory, const char *text, char quote)
{
    strbuf quoted = {0};
    strbuf_add(memory, &quoted, &quote, 1);
    for (; *text; text++) {
        const char *meaning =
            *text == quote || !strchr("\"'", *text) ? strchr(meanings, *text) : NULL;
        strbuf_add(memory, &quoted, "\\", meaning != NULL);
        strbuf_add(memory, &quoted, meaning ? &escapes[meaning - meanings] : text, 1);
    }
    strbuf_add(memory, &quoted, &quote, 1);
    return quoted.data;
}

static const char *float_digits(arena *memory, double number, bool single)
{
    char digits[32];
    for (int precision = single ? FLT_DIG : DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if ((single ? strtof(digits, NULL) : strtod(digits, NULL)) == number)
            break;
    }
    return arena_printf(memory, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

const char *value_number(arena *memory, ridl_item item, const void *items, size_t index)
{
    const primitive *type = primitive_of(item);
    item_value value = {.bits64 = 0};
    memcpy(&value, (const char *)items + index * type->size, type->size);
    if (item == RIDL_ITEM_FLOAT32 || item == RIDL_ITEM_FLOAT64)
        return float_digits(memory, type->size == 4 ? value.float32 : value.float64,
                            type->size == 4);
    uint64_t sign = (uint64_t)type->is_signed << (8 * type->size - 1);
    return value.bits64 & sign ? arena_printf(memory, "-%" PRIu64, 2 * sign - value.bits64)
                               : arena_printf(memory, "%" PRIu64, value.bits64);
}
