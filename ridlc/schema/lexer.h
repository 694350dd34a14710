/* The tokens of a .ridl file, or with another scanner those of IDL. */
#ifndef RIDLC_SCHEMA_LEXER_H
#define RIDLC_SCHEMA_LEXER_H

#include "ridlc/schema/store.h"

typedef enum token_kind {
    TOKEN_END,
    TOKEN_WORD, /* a name, a path, a number, or a type with its brackets */
    TOKEN_STRING,
    TOKEN_MARK /* any other character */
} token_kind;

typedef struct token {
    token_kind kind;
    const char *text;  /* as written */
    const char *value; /* a string unquoted; otherwise the text */
    schema_place place;
    bool starts_line;
} token;

/* Moves `place` past one token, and fills in its kind and any value. */
typedef void lexer_scanner(schema_store *store, schema_place *place, token *next);

typedef struct lexer {
    schema_store *store;
    lexer_scanner *scanner;
    const char *end;
    token next;
    schema_place taken; /* just after the last token taken */
    const char *rest;   /* just after `next` */
} lexer;

void lexer_start(lexer *self, schema_store *store, schema_source *source);
void lexer_start_with(lexer *self, schema_store *store, schema_place start, const char *end,
                      lexer_scanner *scanner);
token lexer_take(lexer *self);
bool lexer_sees(const lexer *self, const char *text);
bool lexer_accept(lexer *self, const char *text);

/* Reports that `what` should have come instead of the next token. */
void lexer_expected(lexer *self, const char *what);

/* Takes a word, or reports that `what` was expected. */
bool lexer_word(lexer *self, const char *what, token *word);

#endif
