#include "ridlc/schema/idl/reader.h"
#include "ridlc/schema/utf8.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum {
    /* In one store. A short name can stand for a long string or a long enum, again and again. */
    MOST_EXPANSION = 2 * SCHEMA_MAX_TEXT
};

static uint32_t take_digits(const char **at, const char *digits, size_t most, int base)
{
    char copy[8] = "";
    for (size_t i = 0; i < most && strchr(digits, **at); i++)
        copy[i] = *(*at)++;
    return (uint32_t)strtoul(copy, NULL, base);
}

/* From just after the backslash. One that begins no escape stands for itself, since ROS 2 leaves
 * those in the comments that it copies. */
static uint32_t take_escape(const char **at)
{
    static const char escapes[] = "ntvbrfa\\?'\"", meanings[] = "\n\t\v\b\r\f\a\\?'\"";
    const char *escape = strchr(escapes, **at);
    if (escape) {
        ++*at;
        return (uint32_t)meanings[escape - escapes];
    }
    if (**at >= '0' && **at <= '7')
        return take_digits(at, "01234567", 3, 8);
    if (strchr("xu", **at) && strchr(HEX_DIGITS, (*at)[1])) {
        size_t most = *(*at)++ == 'x' ? 2 : 4;
        return take_digits(at, HEX_DIGITS, most, 16);
    }
    return '\\';
}

static const char *scan_quoted(schema_store *store, schema_place *place)
{
    const schema_place opening = *place;
    strbuf text = {0};
    for (place->at++; *place->at != *opening.at;) {
        if (*place->at == '\n') {
            report_error(store, opening, "this string has no closing %c on its line", *opening.at);
            return NULL;
        }
        uint32_t code = utf8_next(&place->at);
        code = code == '\\' ? take_escape(&place->at) : code;
        if (code == 0 || (code >= 0xd800 && code <= 0xdfff)) {
            report_error(store, opening, "a string cannot hold U+%04X", code);
            return NULL;
        }
        char bytes[4];
        strbuf_add(&store->memory, &text, bytes, utf8_encode(code, bytes));
    }
    place->at++;
    return strbuf_text(&text);
}

/* A name with its "::", or a number with the sign of its exponent. */
static const char *word_end(const char *at)
{
    bool is_number = strchr(DIGITS ".", *at);
    for (;;) {
        at += strspn(at, is_number ? WORD_CHARACTERS "." : WORD_CHARACTERS);
        if (is_number && strchr("+-", *at) && strchr("eE", at[-1]))
            at++;
        else if (!is_number && at[0] == ':' && at[1] == ':')
            at += 2;
        else
            return at;
    }
}

/* A line that begins with '#' is one mark. */
void idl_scan(schema_store *store, schema_place *place, token *next)
{
    const char *start = place->at;
    if (store->idl_expansion > MOST_EXPANSION) {
        report_error(store, *place, "with its names written out, this IDL is over %d MiB",
                     MOST_EXPANSION >> 20);
        next->kind = TOKEN_END;
        return;
    }
    place->at += start[0] == 'L' && strchr("\"'", start[1]);
    if (strchr("\"'", *place->at)) {
        next->kind = TOKEN_STRING;
        next->value = scan_quoted(store, place);
    } else if ((place->at = word_end(start)) > start) {
        next->kind = TOKEN_WORD;
    } else {
        next->kind = TOKEN_MARK;
        if (utf8_next(&place->at) == '#')
            place->at = strchr(start, '\n');
    }
}

bool idl_expect(idl_reader *self, const char *mark)
{
    if (lexer_accept(&self->tokens, mark))
        return true;
    lexer_expected(&self->tokens, arena_printf(&self->store->memory, "'%s'", mark));
    return false;
}

/* A first '_' only sets a name apart from a keyword. */
bool idl_identifier(idl_reader *self, const char *what, token *name)
{
    if (!lexer_word(&self->tokens, what, name))
        return false;
    name->text += *name->text == '_';
    return name_check(self->store, name->place, what, name->text, NAME_ANY_CASE);
}
