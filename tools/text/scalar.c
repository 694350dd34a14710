#include "tools/text/scalar.h"

#include "tools/text/buffer.h"

#include <ridl/message.h>

#include <nettle/base64.h>
#include <stdlib.h>
#include <strings.h>
#include <unictype.h>
#include <unistr.h>

bool text_is_visible(uint32_t code)
{
    return (code & 0xfffe) != 0xfffe && /* YAML forbids these two */
           !uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf |
                                                       UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp);
}

void base64_write(struct text *text, const void *bytes, size_t size)
{
    text_put(text, '"');
    char *room = text_room(text, BASE64_ENCODE_RAW_LENGTH(size));
    if (room) {
        base64_encode_raw(room, size, bytes);
        text->length += BASE64_ENCODE_RAW_LENGTH(size);
    }
    text_put(text, '"');
}

static void write_not_unicode(struct text *text, const void *bytes, size_t size, enum syntax syntax)
{
    text_add(text, syntax == SYNTAX_JSON ? "{\"base64\":" : "{base64: ");
    base64_write(text, bytes, size);
    text_put(text, '}');
}

static void write_escape(struct text *text, ucs4_t code, enum syntax syntax)
{
    static const char named[] = "\"\\\n\r\t", names[] = "\"\\nrt";
    const char *found = code > 0 && code < 0x80 ? strchr(named, (int)code) : NULL;
    uint16_t units[2];
    if (found)
        text_append(text, (char[]){'\\', names[found - named]}, 2);
    else if (u16_uctomb(units, code, 2) == 1)
        text_printf(text, "\\u%04x", code);
    else if (syntax == SYNTAX_JSON)
        text_printf(text, "\\u%04x\\u%04x", units[0], units[1]);
    else
        text_printf(text, "\\U%08x", code);
}

/* Whether every YAML reader takes it for a string without quotes. */
static bool is_plain(const char *word, size_t size)
{
    static const char *const reserved[] = {"true", "false", "yes", "no", "on", "off", "null"};
    for (size_t i = 0; i < size; i++)
        if (!(word[i] == '/' || (unsigned)((word[i] | 0x20) - 'a') < 26 ||
              (i > 0 && word[i] && strchr("0123456789_-. ", word[i]))))
            return false;
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (size == strlen(reserved[i]) && strncasecmp(word, reserved[i], size) == 0)
            return false;
    return size > 0 && word[size - 1] != ' ';
}

void string_write(struct text *text, const void *bytes, size_t size, enum syntax syntax)
{
    if (syntax == SYNTAX_YAML && is_plain(bytes, size)) {
        text_append(text, bytes, size);
        return;
    }
    size_t before = text->length;
    const uint8_t *run = bytes, *at = run, *end = at + size;
    text_put(text, '"');
    while (at < end) {
        ucs4_t code = *at;
        int length = code < 0x80 ? 1 : u8_mbtoucr(&code, at, (size_t)(end - at));
        if (length < 0) {
            text->length = before;
            write_not_unicode(text, bytes, size, syntax);
            return;
        }
        at += length;
        if (code < 0x7f ? code >= ' ' && code != '"' && code != '\\' : text_is_visible(code))
            continue;
        text_append(text, run, (size_t)(at - length - run));
        write_escape(text, code, syntax);
        run = at;
    }
    text_append(text, run, (size_t)(at - run));
    text_put(text, '"');
}

void text_add_json_string(struct text *text, const char *string)
{
    string_write(text, string, strlen(string), SYNTAX_JSON);
}

static void write_wide(struct text *text, const uint16_t *units, size_t count, enum syntax syntax)
{
    if (u16_check(units, count)) {
        write_not_unicode(text, units, count * sizeof *units, syntax);
        return;
    }
    size_t size;
    uint8_t *narrow = u16_to_u8(units, count, NULL, &size);
    if (narrow)
        string_write(text, narrow, size, syntax);
    text->failed |= !narrow;
    free(narrow);
}

void scalar_write(struct text *text, const struct text_value *value, enum syntax syntax)
{
    if (value->field.item < RIDL_ITEM_STRING) {
        number_write(text, &value->field, value->place, syntax);
        return;
    }
    const void *units = ridl_untyped_items(value->message, value->place);
    size_t count = units ? ((const ridl_str *)value->place)->count : 0;
    if (count == 0)
        text_add(text, "\"\"");
    else if (value->field.item == RIDL_ITEM_STRING)
        string_write(text, units, count, syntax);
    else
        write_wide(text, units, count, syntax);
}
