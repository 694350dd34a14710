/* A .ridl file: its namespace, imports and interfaces. */
#include "ridlc/schema/contract.h"
#include "ridlc/schema/source.h"

#include <string.h>

/* Words of neighbouring languages, and ours for the same thing. */
static const char *const foreign_kinds[][2] = {
    {"event", "stream"}, {"topic", "stream"},   {"service", "query"},
    {"rpc", "query"},    {"action", "command"},
};

bool contract_type_name(schema_store *store, schema_place place, const char *written,
                        type_name *name)
{
    if (!type_name_parse(store, place, written, NULL, name))
        return false;
    if (strcmp(written, name->full) != 0) {
        report_error(store, place, "a contract names a type as package/msg/Name");
        report_likely(store, name->full);
    }
    return true;
}

static void parse_interface(lexer *tokens, contract_file *file, ridl_kind kind)
{
    schema_store *store = tokens->store;
    token name = tokens->next;
    if (lexer_word(tokens, "the interface's name", &name))
        name_check(store, name.place, "an interface's name", name.text, NAME_SNAKE);
    if (file->draft_count) {
        report_tolerable(store, name.place, "a file has only one interface");
        report_suggestion(store, "move this one to %.200s.ridl", name.text);
    }
    contract_draft *draft = arena_alloc(&store->memory, sizeof *draft);
    draft->file = file;
    draft->name = name.text;
    draft->contract = (ridl_contract){.kind = kind, .major_version = 1};
    draft->contract.id = arena_printf(&store->memory, "%s/%s", file->namespace, name.text);
    draft->unit = (schema_unit){
        .name = draft->contract.id, .place = name.place, .contract = &draft->contract};
    ARENA_PUSH(&store->memory, file->drafts, file->draft_count, draft);
    contract_parse_body(tokens, draft);
}

static void parse_namespace(lexer *tokens, contract_file *file)
{
    schema_store *store = tokens->store;
    token path;
    if (!lexer_word(tokens, "a namespace such as robonix/prm/base", &path))
        return;
    lexer_accept(tokens, ";");
    if (strlen(path.text) > SCHEMA_MAX_NAME) {
        report_error(store, path.place, "a namespace is at most %d characters", SCHEMA_MAX_NAME);
        return;
    }
    file->namespace = path.text;
    char *rest = arena_copy(&store->memory, path.text, strlen(path.text));
    for (const char *word; (word = strsep(&rest, "/")); path.place.at += strlen(word) + 1)
        if (!name_check(store, path.place, "a part of a namespace", word, NAME_SNAKE))
            return;
}

static void parse_import(lexer *tokens, contract_file *file)
{
    schema_store *store = tokens->store;
    token path;
    if (!lexer_word(tokens, "a type such as std_msgs/msg/String", &path))
        return;
    lexer_accept(tokens, ";");
    contract_import *import = arena_alloc(&store->memory, sizeof *import);
    import->place = path.place;
    if (!contract_type_name(store, path.place, path.text, &import->name) ||
        dict_find(file->imports, import->name.full))
        return;
    dict_put(&store->memory, &file->imports, import->name.full, import);
    const char *short_name = strrchr(import->name.full, '/') + 1;
    contract_import *earlier = dict_get(file->short_names, short_name);
    if (earlier)
        earlier->rival = import->name.full;
    else
        dict_put(&store->memory, &file->short_names, short_name, import);
}

/* Reports what cannot begin a declaration, and skips its line and any braces that it opens. */
static void skip_unknown(lexer *tokens)
{
    const token word = tokens->next;
    if (word.kind == TOKEN_WORD) {
        spelling guess = {.word = word.text};
        spelling_consider(&guess, "namespace");
        spelling_consider(&guess, "import");
        for (ridl_kind kind = 0; kind <= RIDL_COMMAND; kind++)
            spelling_consider(&guess, schema_kind_keyword(kind));
        for (size_t i = 0; i < COUNT_OF(foreign_kinds); i++)
            if (strcmp(word.text, foreign_kinds[i][0]) == 0)
                guess.best = foreign_kinds[i][1];
        report_error(tokens->store, word.place, "'%.80s' is not in the language here", word.text);
        report_suggestion(tokens->store, "an interface is a 'stream', a 'query' or a 'command'");
        report_likely(tokens->store, guess.best);
    } else {
        lexer_expected(tokens, "'import', 'stream', 'query' or 'command'");
        if (lexer_sees(tokens, "@"))
            report_suggestion(tokens->store, "annotations go after the interface's name");
    }
    bool in_braces = false;
    do {
        in_braces = (in_braces || lexer_sees(tokens, "{")) && !lexer_sees(tokens, "}");
        lexer_take(tokens);
    } while (tokens->next.kind != TOKEN_END &&
             (in_braces || !tokens->next.starts_line || strchr("@{", *tokens->next.text)));
}

/* Gives false for something unknown. */
static bool parse_declaration(lexer *tokens, contract_file *file, bool first)
{
    schema_store *store = tokens->store;
    const schema_place place = tokens->next.place;
    if (lexer_accept(tokens, "namespace")) {
        if (!first)
            report_error(store, place, "a file has one namespace, before everything else");
        parse_namespace(tokens, file);
        return true;
    }
    bool is_import = lexer_sees(tokens, "import");
    ridl_kind kind = 0;
    while (kind <= RIDL_COMMAND && !lexer_sees(tokens, schema_kind_keyword(kind)))
        kind++;
    if (!is_import && kind > RIDL_COMMAND)
        return false;
    if (first && !place.source->errors) {
        report_error(store, place, "a file begins with its namespace");
        report_suggestion(store, "add a line such as 'namespace robonix/prm/base'");
    }
    if (is_import && file->draft_count)
        report_error(store, place, "imports go before the interface");
    lexer_take(tokens);
    if (is_import)
        parse_import(tokens, file);
    else
        parse_interface(tokens, file, kind);
    return true;
}

static void check_file_name(schema_store *store, const contract_file *file, const char *stem)
{
    for (size_t i = 0; i < file->draft_count; i++)
        if (strcmp(file->drafts[i]->name, stem) == 0)
            return;
    const contract_draft *draft = file->drafts[0];
    report_tolerable(store, draft->unit.place, "'%.200s' is not named like its file, %s.ridl",
                     draft->name, stem);
    report_suggestion(store, "rename one; the id is '%.400s'", draft->contract.id);
}

contract_file *contract_parse(schema_store *store, schema_source *source, const char *stem)
{
    contract_file *file = arena_alloc(&store->memory, sizeof *file);
    file->source = source;
    file->namespace = "";
    lexer tokens;
    lexer_start(&tokens, store, source);
    for (bool first = true; tokens.next.kind != TOKEN_END;) {
        if (parse_declaration(&tokens, file, first))
            first = false;
        else
            skip_unknown(&tokens);
    }
    if (!file->draft_count && !source->errors)
        lexer_expected(&tokens, "a 'stream', a 'query' or a 'command'");
    if (file->draft_count && stem && name_has_style(file->drafts[0]->name, NAME_SNAKE))
        check_file_name(store, file, stem);
    for (size_t i = 0; i < file->draft_count; i++)
        file->drafts[i]->unit.malformed = source->errors > 0;
    return file;
}

contract_file *contract_parse_file(schema_store *store, const char *path, bool quietly)
{
    const char *name = basename(path);
    const char *stem = arena_copy(&store->memory, name, strlen(name) - strlen(".ridl"));
    store->muted = quietly;
    schema_source *source = source_from_file(store, path);
    contract_file *file = source ? contract_parse(store, source, stem) : NULL;
    store->muted = false;
    return file;
}
