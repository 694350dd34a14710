#include "ridlc/schema/lexer.h"

#include "ridlc/schema/names.h"
#include "ridlc/schema/utf8.h"
#include "ridlc/schema/value.h"

#include <string.h>

static bool opens_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

/* Gives whether it passed the end of a line. */
static bool skip_space(schema_store *store, schema_place *place)
{
    const char *start = place->at;
    for (;;) {
        const char *at = place->at = utf8_skip_blanks(place->at);
        if (*at == '\n') {
            place->at++;
        } else if (!opens_comment(at)) {
            return memchr(start, '\n', (size_t)(at - start));
        } else if (at[1] == '/') {
            place->at = strchr(at, '\n');
        } else {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                report_error(store, *place, "this comment has no closing '*/'");
            place->at = end ? end + 2 : strchr(at, '\0');
        }
    }
}

static const char *word_end(const char *at)
{
    for (;;) {
        if (at[0] == '<' && at[1] == '=')
            at += 2;
        else if (*at && strchr(WORD_CHARACTERS "/.+-[]", *at) && !opens_comment(at))
            at++;
        else
            return at;
    }
}

static void scan_contract(schema_store *store, schema_place *place, token *next)
{
    if (*place->at == '"') {
        next->kind = TOKEN_STRING;
        next->value = value_parse_quoted(store, place);
    } else if ((place->at = word_end(place->at)) > next->place.at) {
        next->kind = TOKEN_WORD;
    } else {
        next->kind = TOKEN_MARK;
        utf8_next(&place->at);
    }
}

static void scan(lexer *self)
{
    schema_place place = self->taken;
    token next = {.starts_line = skip_space(self->store, &place)};
    next.place = place;
    if (place.at >= self->end || place.source->errors > SCHEMA_MAX_REPORTS)
        next.kind = TOKEN_END;
    else
        self->scanner(self->store, &place, &next);
    next.text = arena_copy(&self->store->memory, next.place.at, (size_t)(place.at - next.place.at));
    if (!next.value)
        next.value = next.text;
    self->next = next;
    self->rest = place.at;
}

void lexer_start_with(lexer *self, schema_store *store, schema_place start, const char *end,
                      lexer_scanner *scanner)
{
    *self = (lexer){.store = store, .scanner = scanner, .end = end, .taken = start};
    scan(self);
}

void lexer_start(lexer *self, schema_store *store, schema_source *source)
{
    lexer_start_with(self, store, (schema_place){source, source->text}, strchr(source->text, '\0'),
                     scan_contract);
}

token lexer_take(lexer *self)
{
    token taken = self->next;
    if (taken.kind != TOKEN_END) {
        self->taken.at = self->rest;
        scan(self);
    }
    return taken;
}

bool lexer_sees(const lexer *self, const char *text)
{
    return strcmp(self->next.text, text) == 0;
}

bool lexer_accept(lexer *self, const char *text)
{
    bool seen = lexer_sees(self, text);
    if (seen)
        lexer_take(self);
    return seen;
}

void lexer_expected(lexer *self, const char *what)
{
    const token *next = &self->next;
    if (next->kind == TOKEN_END) {
        report_error(self->store, next->place, "expected %s before the end of the file", what);
        return;
    }
    report_error(self->store, next->place, "expected %s, not '%.80s'", what, next->text);
    const char *text = next->text;
    uint32_t code = utf8_next(&text);
    if (code == '#')
        report_suggestion(self->store, "a comment begins with '//'");
    else if (code == '\'' || (code >= 0x2018 && code <= 0x201f))
        report_suggestion(self->store, "a string is in plain double quotes: \"");
    else if (code > 0xff00 && code < 0xff5f)
        report_suggestion(self->store, "this is the full-width form of '%c'", (int)code - 0xfee0);
    else if (code > 0x7f)
        report_suggestion(self->store, "U+%04X can stand only in a string or a comment", code);
}

bool lexer_word(lexer *self, const char *what, token *word)
{
    if (self->next.kind != TOKEN_WORD) {
        lexer_expected(self, what);
        return false;
    }
    *word = lexer_take(self);
    return true;
}
