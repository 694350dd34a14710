#include "ridlc/schema/contract.h"

#include <string.h>

/* Others are kept, and mean nothing to us. */
static const struct {
    const char *key;
    const char *example; /* of its one argument; NULL if it takes none */
} known[] = {
    {"desc", "\"What it is for.\""},
    {"frame", "\"map\""},
    {"requires_interface", "\"robonix/hal/arm/get_params\""},
    {"history", "1"},
    {"interruptible", NULL},
};

static void check_known(schema_store *store, token key, const ridl_annotation *rows, size_t count)
{
    spelling guess = {.word = key.text};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        spelling_consider(&guess, known[i].key);
        if (strcmp(key.text, known[i].key) != 0)
            continue;
        if (known[i].example && !rows->value) {
            report_error(store, key.place, "@%s needs a value", key.text);
            report_suggestion(store, "write @%s(%s)", key.text, known[i].example);
        } else if (!known[i].example && (rows->value || count > 1)) {
            report_error(store, key.place, "@%s takes no value", key.text);
        }
        return;
    }
    if (guess.best && guess.distance <= strlen(guess.best) / 5) {
        report_warning(store, key.place, "@%.200s is kept, but has no effect", key.text);
        report_likely(store, guess.best);
    }
}

static void check_history(schema_store *store, token key, const char *value)
{
    size_t digits = strspn(value, "0123456789");
    if (digits == 0 || value[digits]) {
        report_error(store, key.place, "@history needs a count of samples");
        report_suggestion(store, "write @history(1)");
    }
}

static bool take_value(lexer *tokens, token *value)
{
    if (tokens->next.kind != TOKEN_STRING)
        return lexer_word(tokens, "a string, a number or a word", value);
    *value = lexer_take(tokens);
    return true;
}

static bool parse_arguments(lexer *tokens, contract_draft *draft, ridl_annotation row,
                            strbuf *written)
{
    schema_store *store = tokens->store;
    const char *before = "(";
    do {
        token value;
        if (!take_value(tokens, &value))
            return false;
        strbuf_printf(&store->memory, written, "%s%s", before, value.text);
        row.parameter = NULL;
        if (value.kind == TOKEN_WORD && lexer_accept(tokens, "=")) {
            row.parameter = value.text;
            name_check(store, value.place, "a parameter's name", value.text, NAME_ANY_CASE);
            if (!take_value(tokens, &value))
                return false;
            strbuf_printf(&store->memory, written, "=%s", value.text);
        }
        row.value = value.value;
        ARENA_PUSH(&store->memory, draft->annotations, draft->contract.annotation_count, row);
        before = ", ";
    } while (lexer_accept(tokens, ","));
    strbuf_printf(&store->memory, written, ")");
    if (lexer_accept(tokens, ")"))
        return true;
    lexer_expected(tokens, "',' or ')'");
    return false;
}

bool contract_parse_annotations(lexer *tokens, contract_draft *draft, contract_field *field)
{
    schema_store *store = tokens->store;
    contract_notes *notes = field ? &field->notes : &draft->notes;
    uint32_t *count = &draft->contract.annotation_count;
    while (lexer_accept(tokens, "@")) {
        token key;
        if (!lexer_word(tokens, "an annotation's name", &key))
            return false;
        name_check(store, key.place, "an annotation's name", key.text, NAME_ANY_CASE);
        strbuf_printf(&store->memory, &notes->written, " @%s", key.text);

        ridl_annotation row = {.field = field ? field->form.name : NULL,
                               .role = field ? field->role : RIDL_ROLE_COUNT,
                               .key = key.text};
        uint32_t first = *count;
        if (!lexer_accept(tokens, "(") || lexer_accept(tokens, ")"))
            ARENA_PUSH(&store->memory, draft->annotations, *count, row);
        else if (!parse_arguments(tokens, draft, row, &notes->written))
            return false;

        check_known(store, key, &draft->annotations[first], *count - first);
        if (strcmp(key.text, "desc") == 0 && !notes->description)
            notes->description = draft->annotations[first].value;
        if (strcmp(key.text, "history") == 0 && draft->annotations[first].value)
            check_history(store, key, draft->annotations[first].value);
        if (strcmp(key.text, "interruptible") == 0 &&
            (field || draft->contract.kind != RIDL_COMMAND))
            report_warning(store, key.place, "@interruptible acts only after a command's name");
    }
    return true;
}
