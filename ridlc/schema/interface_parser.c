/* An interface from its annotations to its closing brace, and the rules of each kind. After an
 * error it finds the next statement and goes on. */
#include "ridlc/schema/contract.h"

#include <stdlib.h>
#include <string.h>

/* A stream is an output stream until a field says otherwise. */
static const struct {
    const char *keyword;
    const char *roles[RIDL_ROLE_COUNT];
    const char *rule;
} kinds[] = {
    [RIDL_OUTPUT_STREAM] = {"stream", {"input", "output", NULL}, "either 'output' or 'input'"},
    [RIDL_INPUT_STREAM] = {"stream", {"input", "output", NULL}, "either 'output' or 'input'"},
    [RIDL_QUERY] = {"query", {"request", NULL, "response"}, "both 'request' and 'response'"},
    [RIDL_COMMAND] = {"command",
                      {"input", "output", "result"},
                      "'input' or 'result' or both, and may have 'output'"},
};

typedef struct body {
    contract_draft *draft;
    dict *names[RIDL_ROLE_COUNT];
    bool has_version;
    bool damaged; /* a statement was lost, so a missing one proves nothing */
} body;

const char *schema_kind_keyword(ridl_kind kind)
{
    return kinds[kind].keyword;
}

const char *schema_role_keyword(ridl_kind kind, ridl_role role)
{
    return kinds[kind].roles[role];
}

static bool is_role_keyword(const char *word)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
            if (kinds[kind].roles[role] && strcmp(word, kinds[kind].roles[role]) == 0)
                return true;
    return false;
}

static bool at_body_end(const lexer *tokens)
{
    return tokens->next.kind == TOKEN_END || lexer_sees(tokens, "}");
}

static bool at_statement(const lexer *tokens)
{
    return at_body_end(tokens) || lexer_sees(tokens, "version") ||
           is_role_keyword(tokens->next.text);
}

static void skip_statement(lexer *tokens)
{
    while (!at_body_end(tokens) && !(tokens->next.starts_line && at_statement(tokens)))
        if (strcmp(lexer_take(tokens).text, ";") == 0)
            return;
}

static bool end_statement(lexer *tokens)
{
    if (lexer_accept(tokens, ";"))
        return true;
    if (!at_statement(tokens) && !(tokens->next.starts_line && tokens->next.kind == TOKEN_WORD)) {
        lexer_expected(tokens, "';'");
        return false;
    }
    report_tolerable(tokens->store, tokens->taken, "missing ';'");
    return true;
}

static bool take_number(const char **at, char after, uint32_t *number)
{
    size_t digits = strspn(*at, DIGITS);
    if (!digits || digits > 9 || (*at)[digits] != after)
        return false;
    *number = (uint32_t)strtoul(*at, NULL, 10);
    *at += digits + 1;
    return true;
}

static bool parse_version(lexer *tokens, body *self, token keyword)
{
    ridl_contract *contract = &self->draft->contract;
    if (self->has_version)
        report_error(tokens->store, keyword.place, "the version is given twice");
    self->has_version = true;
    token version;
    if (!lexer_word(tokens, "a version such as 1.0", &version))
        return false;
    const char *at = version.text;
    if (take_number(&at, '.', &contract->major_version) &&
        take_number(&at, '\0', &contract->minor_version))
        return end_statement(tokens);
    report_error(tokens->store, version.place, "a version is two numbers, such as 1.0");
    return false;
}

static bool parse_field(lexer *tokens, body *self, ridl_role role)
{
    schema_store *store = tokens->store;
    contract_draft *draft = self->draft;
    token name, type;
    if (!lexer_word(tokens, "the field's name", &name))
        return false;
    if (strchr(name.text, '/') || tokens->next.kind != TOKEN_WORD ||
        (tokens->next.starts_line && at_statement(tokens))) {
        report_error(store, name.place, "a field is its name and then its type");
        report_suggestion(store, "such as '%s goal geometry_msgs/msg/PoseStamped;'",
                          schema_role_keyword(draft->contract.kind, role));
        return false;
    }
    name_check(store, name.place, "a field's name", name.text, NAME_SNAKE);
    if (!dict_mark(&store->memory, &self->names[role], name.text))
        report_error(store, name.place, "'%.200s' is declared twice", name.text);

    type = lexer_take(tokens);
    strbuf spec = {0};
    strbuf_printf(&store->memory, &spec, "%s", type.text);
    while (tokens->next.kind == TOKEN_WORD && strchr("[]", *tokens->next.text))
        strbuf_printf(&store->memory, &spec, "%s", lexer_take(tokens).text);

    contract_field field = {.role = role, .form.name = name.text, .place = type.place};
    field.type = type_spec_parse(store, type.place, spec.data, &field.form);
    if (!field.type || !contract_parse_annotations(tokens, draft, &field))
        return false;
    field.bounds = spec.data + strlen(field.type);
    ARENA_PUSH(&store->memory, draft->fields, draft->field_count, field);
    return end_statement(tokens);
}

static bool parse_statement(lexer *tokens, body *self)
{
    ridl_kind kind = self->draft->contract.kind;
    token keyword;
    if (!lexer_word(tokens, "a field or 'version'", &keyword))
        return false;
    if (strcmp(keyword.text, "version") == 0)
        return parse_version(tokens, self, keyword);
    spelling guess = {.word = keyword.text};
    spelling_consider(&guess, "version");
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        if (!kinds[kind].roles[role])
            continue;
        if (strcmp(keyword.text, kinds[kind].roles[role]) == 0)
            return parse_field(tokens, self, role);
        spelling_consider(&guess, kinds[kind].roles[role]);
    }
    report_error(tokens->store, keyword.place, "a %s has no '%.80s'", kinds[kind].keyword,
                 keyword.text);
    report_suggestion(tokens->store, "a %s has %s", kinds[kind].keyword, kinds[kind].rule);
    report_likely(tokens->store, guess.best);
    return false;
}

static void check_body(schema_store *store, const body *self)
{
    contract_draft *draft = self->draft;
    ridl_kind kind = draft->contract.kind;
    bool input = self->names[RIDL_ROLE_INPUT], output = self->names[RIDL_ROLE_OUTPUT],
         result = self->names[RIDL_ROLE_RESULT];
    if (kind == RIDL_OUTPUT_STREAM && input)
        draft->contract.kind = RIDL_INPUT_STREAM;
    if (self->damaged)
        return;
    bool complete = kind == RIDL_QUERY     ? input && result
                    : kind == RIDL_COMMAND ? input || result
                                           : input != output;
    if (!complete)
        report_error(store, draft->unit.place, "a %s has %s", kinds[kind].keyword,
                     kinds[kind].rule);
    if (!self->has_version) {
        report_tolerable(store, draft->unit.place, "'%.200s' has no version%s", draft->name,
                         store->lenient ? ", so it is 1.0" : "");
        report_suggestion(store, "add 'version 1.0;'");
    }
}

void contract_parse_body(lexer *tokens, contract_draft *draft)
{
    body self = {.draft = draft};
    bool sound = contract_parse_annotations(tokens, draft, NULL);
    if (!sound || !lexer_sees(tokens, "{")) {
        if (sound)
            lexer_expected(tokens, "'{'");
        while (!lexer_sees(tokens, "{") && !(tokens->next.starts_line && at_statement(tokens)) &&
               !at_body_end(tokens))
            lexer_take(tokens);
        self.damaged = true;
    }
    lexer_accept(tokens, "{");
    while (!at_body_end(tokens)) {
        const char *start = tokens->next.place.at;
        if (parse_statement(tokens, &self))
            continue;
        self.damaged = true;
        if (tokens->next.place.at != start || !lexer_accept(tokens, ";"))
            skip_statement(tokens);
    }
    if (!lexer_accept(tokens, "}") && !self.damaged)
        lexer_expected(tokens, "'}'");
    lexer_accept(tokens, ";");
    check_body(tokens->store, &self);
}
