#include "ridlc/emit/emitter.h"
#include "ridlc/schema/utf8.h"
#include "ridlc/schema/value.h"
#include "ridlc/visible.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <uchar.h>

enum {
    LONGEST_LITERAL = 4095 /* C11 promises no more, and -Wpedantic says so */
};

static void emit_comment_line(emitter *self, const char *line, size_t length)
{
    const char *shown = visible_text(self->memory, line, length);
    length = strlen(shown);
    while (length && shown[length - 1] == ' ')
        length--;
    emit(self, "%s", length ? " " : "");
    for (size_t i = 0; i < length; i++) {
        /* Parts the marks that open and close a comment, and the trigraph for a backslash. */
        bool apart = i && ((shown[i] == '/' && strchr("*?", shown[i - 1])) ||
                           (shown[i] == '*' && shown[i - 1] == '/'));
        if (apart)
            strbuf_add(self->memory, &self->out, " ", 1);
        strbuf_add(self->memory, &self->out, &shown[i], 1);
    }
}

void emit_comment(emitter *self, const char *indent, const char *text)
{
    text += strspn(text, " \t\n");
    const char *end = strchr(text, '\0');
    while (end > text && strchr(" \t\n", end[-1]))
        end--;
    for (const char *line = text; line < end;) {
        size_t length = strcspn(line, "\n");
        emit(self, "%s%s", indent, line == text ? "/*" : " *");
        emit_comment_line(self, line, length);
        line += length + 1;
        emit(self, "%s\n", line < end ? "" : " */");
    }
}

/* The escape for an ASCII character, or NULL. `previous` tells whether a trigraph is forming. */
static const char *escape_of(uint32_t code, uint32_t previous)
{
    switch (code) {
    case '"':
        return "\\\"";
    case '\\':
        return "\\\\";
    case '\n':
        return "\\n";
    case '\t':
        return "\\t";
    default:
        return code == '?' && previous == '?' ? "\\?" : NULL;
    }
}

static void emit_quoted(emitter *self, const char *text, size_t length)
{
    emit(self, "\"");
    uint32_t previous = 0;
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        uint32_t code = utf8_next(&at);
        const char *escape = escape_of(code, previous);
        previous = code;
        if (escape)
            strbuf_add(self->memory, &self->out, escape, strlen(escape));
        else if (is_visible(code))
            strbuf_add(self->memory, &self->out, start, (size_t)(at - start));
        else
            for (; start < at; start++)
                emit(self, "\\%03o", (unsigned char)*start);
    }
    emit(self, "\"");
}

void emit_string(emitter *self, const char *text)
{
    if (!text) {
        emit(self, "NULL");
        return;
    }
    size_t length = strlen(text);
    emit(self, "%s", length > LONGEST_LITERAL ? "__extension__ " : "");
    emit_quoted(self, text, length);
}

static void emit_wide_string(emitter *self, const char16_t *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    emit(self, "%su\"", length > LONGEST_LITERAL / sizeof *text ? "__extension__ " : "");
    for (uint32_t code, previous = 0; (code = utf16_next(&text)); previous = code) {
        const char *escape = escape_of(code, previous);
        if (escape)
            emit(self, "%s", escape);
        else if (code >= 0xa0)
            emit(self, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
        else
            emit(self, is_visible(code) ? "%c" : "\\%03o", code);
    }
    emit(self, "\"");
}

static void emit_float(emitter *self, double number, const char *digits, bool single)
{
    if (isfinite(number))
        emit(self, "%s%s", digits, single ? "F" : "");
    else
        emit(self, "%s__builtin_%s%s(%s)", signbit(number) ? "-" : "",
             isnan(number) ? "nan" : "inf", single ? "f" : "", isnan(number) ? "\"\"" : "");
}

static void emit_signed(emitter *self, int64_t number, int bits)
{
    /* The least has no literal: its magnitude is of a wider type. */
    if (bits >= 32 && number == (bits == 32 ? INT32_MIN : INT64_MIN))
        emit(self, "INT%d_MIN", bits);
    else
        emit(self, bits == 64 ? "INT64_C(%" PRId64 ")" : "%" PRId64, number);
}

void emit_value(emitter *self, ridl_item item, const void *values, size_t index)
{
#define VALUE(type) (((const type *)values)[index])
    switch (item) {
    case RIDL_ITEM_BOOL:
        emit(self, "%s", VALUE(bool) ? "true" : "false");
        break;
    case RIDL_ITEM_BYTE:
    case RIDL_ITEM_CHAR:
    case RIDL_ITEM_UINT8:
        emit(self, "%u", VALUE(uint8_t));
        break;
    case RIDL_ITEM_UINT16:
        emit(self, "%u", VALUE(uint16_t));
        break;
    case RIDL_ITEM_UINT32:
        emit(self, "%" PRIu32 "U", VALUE(uint32_t));
        break;
    case RIDL_ITEM_UINT64:
        emit(self, "UINT64_C(%" PRIu64 ")", VALUE(uint64_t));
        break;
    case RIDL_ITEM_INT8:
        emit_signed(self, VALUE(int8_t), 8);
        break;
    case RIDL_ITEM_INT16:
        emit_signed(self, VALUE(int16_t), 16);
        break;
    case RIDL_ITEM_INT32:
        emit_signed(self, VALUE(int32_t), 32);
        break;
    case RIDL_ITEM_INT64:
        emit_signed(self, VALUE(int64_t), 64);
        break;
    case RIDL_ITEM_FLOAT32:
        emit_float(self, VALUE(float), value_number(self->memory, item, values, index), true);
        break;
    case RIDL_ITEM_FLOAT64:
        emit_float(self, VALUE(double), value_number(self->memory, item, values, index), false);
        break;
    case RIDL_ITEM_STRING:
        emit_string(self, VALUE(char *const));
        break;
    case RIDL_ITEM_WSTRING:
        emit_wide_string(self, VALUE(char16_t *const));
        break;
    case RIDL_ITEM_MESSAGE:
        break;
    }
#undef VALUE
}

void emit_text(emitter *self, const char *name, const char *const *pieces)
{
    emit(self, "static const char *const %s[] = {\n", name);
    for (; *pieces; pieces++) {
        /* The parentheses tell compilers that no comma is missing. */
        for (const char *line = *pieces; *line;) {
            size_t length = strcspn(line, "\n");
            length += line[length] == '\n';
            emit(self, "    %c", line == *pieces ? '(' : ' ');
            emit_quoted(self, line, length);
            line += length;
            emit(self, "%s\n", *line ? "" : "),");
        }
    }
    emit(self, "    NULL,\n};\n");
}
