/* Modules, and what they declare. */
#include "ridlc/schema/idl/reader.h"
#include "ridlc/schema/utf8.h"

#include <stdlib.h>
#include <string.h>

#define CONSTANTS_MODULE "_Constants/"

enum {
    MOST_MODULES = 8
};

static bool read_declarations(idl_reader *self, size_t depth);

/* Guards and pragmas are passed over: no file is read twice. */
static void read_directive(idl_reader *self)
{
    token line = lexer_take(&self->tokens);
    const char *at = utf8_skip_blanks(line.text + 1);
    if (strncmp(at, "include", strlen("include")) != 0)
        return;
    at = utf8_skip_blanks(at + strlen("include"));
    size_t length = *at && strchr("\"<", *at) ? strcspn(at + 1, "\">") : 0;
    if (length && at[1 + length])
        idl_include(self->store, self->file, line.place,
                    arena_copy(&self->store->memory, at + 1, length));
    else
        report_error(self->store, line.place, "expected #include \"package/msg/Name.idl\"");
}

static bool read_module(idl_reader *self, size_t depth)
{
    token name;
    if (!idl_identifier(self, "a module's name", &name) || !idl_expect(self, "{"))
        return false;
    if (depth == MOST_MODULES) {
        report_error(self->store, name.place, "modules nest more than %d deep", MOST_MODULES);
        return false;
    }
    const char *outer = self->scope;
    self->store->idl_expansion += strlen(outer);
    self->scope = arena_printf(&self->store->memory, "%s%s/", outer, name.text);
    bool is_read = read_declarations(self, depth + 1) && idl_expect(self, "}");
    self->scope = outer;
    return is_read;
}

static bool read_typedef(idl_reader *self)
{
    idl_type type;
    if (!idl_read_type(self, &type))
        return false;
    do {
        idl_symbol symbol = {.type = type};
        token name;
        if (!idl_read_declarator(self, &symbol.type, &name))
            return false;
        idl_define(self, name.text, symbol);
    } while (lexer_accept(&self->tokens, ","));
    return true;
}

/* Only one in the module T_Constants is a constant of the message T. */
static bool read_constant(idl_reader *self, const idl_notes *notes)
{
    arena *memory = &self->store->memory;
    idl_type type;
    idl_value value;
    token name;
    if (!idl_read_type(self, &type) || !idl_identifier(self, "a constant's name", &name) ||
        !idl_expect(self, "=") || !idl_read_value(self, &value))
        return false;
    idl_define(self, name.text, (idl_symbol){.value = value});
    if (!name_ends_with(self->scope, CONSTANTS_MODULE))
        return true;
    idl_struct *owner = idl_struct_named(
        self, arena_copy(memory, self->scope, strlen(self->scope) - strlen(CONSTANTS_MODULE)));
    idl_add_comment(self, &owner->constants, name.place, notes->comment);
    idl_add_constant(self, owner, name, arena_printf(memory, "%s%s", type.base, type.bounds),
                     value.literal);
    return true;
}

static bool read_enum(idl_reader *self)
{
    arena *memory = &self->store->memory;
    token name, item;
    if (!idl_identifier(self, "an enum's name", &name) || !idl_expect(self, "{"))
        return false;
    idl_enum *enumeration = arena_alloc(memory, sizeof *enumeration);
    enumeration->name = arena_printf(memory, "%s%s", self->scope, name.text);
    idl_define(self, name.text, (idl_symbol){.type = {"uint32", "", enumeration}});
    unsigned long long next = 0;
    do {
        idl_notes notes;
        if (!idl_read_notes(self, &notes) || !idl_identifier(self, "an enumerator", &item))
            return false;
        char *end = NULL;
        if (notes.number.literal)
            next = strtoull(notes.number.literal, &end, 10);
        bool is_repeat = dict_find(enumeration->numbers, item.text);
        if (is_repeat || next > UINT32_MAX || (end && *end)) {
            report_error(self->store, item.place, "'%s' %s", item.text,
                         is_repeat ? "is declared twice" : "has a value that is not a uint32");
            return false;
        }
        char *number = arena_printf(memory, "%llu", next++);
        const idl_symbol symbol = {.value.literal = number};
        dict_put(memory, &enumeration->numbers, item.text, number);
        idl_define(self, item.text, symbol);
        idl_define(self, arena_printf(memory, "%s/%s", name.text, item.text), symbol);
    } while (lexer_accept(&self->tokens, ",") && !lexer_sees(&self->tokens, "}"));
    return idl_expect(self, "}");
}

static bool read_member(idl_reader *self, idl_struct *owner)
{
    idl_notes notes;
    idl_type type;
    if (!idl_read_notes(self, &notes))
        return false;
    const schema_place place = self->tokens.next.place;
    if (!idl_read_type(self, &type))
        return false;
    do {
        idl_type own = type;
        token name;
        if (!idl_read_declarator(self, &own, &name))
            return false;
        idl_add_field(self, owner, place, &own, name.text, &notes);
    } while (lexer_accept(&self->tokens, ","));
    return idl_expect(self, ";");
}

static bool read_struct(idl_reader *self, const idl_notes *notes)
{
    schema_store *store = self->store;
    token name;
    if (!idl_identifier(self, "a struct's name", &name))
        return false;
    if (lexer_sees(&self->tokens, ";"))
        return true;
    const char *scoped = arena_printf(&store->memory, "%s%s", self->scope, name.text);
    idl_struct *found = idl_struct_named(self, scoped);
    if (found->place.source) {
        report_error(store, name.place, "'%s' is declared twice", name.text);
        return false;
    }
    if (!type_name_parse(store, name.place, scoped, NULL, &found->name)) {
        if (!*self->scope)
            report_suggestion(store, "put it in 'module package { module msg { ... }; };'");
        return false;
    }
    if (!found->name.is_message) {
        report_error(store, name.place, "a struct here is one part, such as '%s%s'", name.text,
                     found->name.family->suffixes[0]);
        return false;
    }
    found->place = name.place;
    idl_define(
        self, name.text,
        (idl_symbol){.type = {type_name_in_field(&store->memory, found->name.full), "", NULL}});
    idl_add_comment(self, &found->heading, name.place, notes->comment);
    bool is_read = idl_expect(self, "{");
    self->struct_scope = arena_printf(&store->memory, "%s" CONSTANTS_MODULE, scoped);
    while (is_read && !lexer_accept(&self->tokens, "}"))
        is_read = read_member(self, found);
    self->struct_scope = NULL;
    return is_read;
}

static bool read_declaration(idl_reader *self, size_t depth)
{
    lexer *tokens = &self->tokens;
    idl_notes notes;
    if (!idl_read_notes(self, &notes))
        return false;
    if (lexer_accept(tokens, "module"))
        return read_module(self, depth);
    if (lexer_accept(tokens, "struct"))
        return read_struct(self, &notes);
    if (lexer_accept(tokens, "const"))
        return read_constant(self, &notes);
    if (lexer_accept(tokens, "typedef"))
        return read_typedef(self);
    if (lexer_accept(tokens, "enum"))
        return read_enum(self);
    lexer_expected(tokens, "'module', 'struct', 'const', 'typedef' or 'enum'");
    return false;
}

static bool read_declarations(idl_reader *self, size_t depth)
{
    lexer *tokens = &self->tokens;
    while (tokens->next.kind != TOKEN_END && !(depth && lexer_sees(tokens, "}"))) {
        if (*tokens->next.text == '#')
            read_directive(self);
        else if (!read_declaration(self, depth) || !idl_expect(self, ";"))
            return false;
    }
    return true;
}

void idl_parse(schema_store *store, idl_file *file)
{
    if (file->is_parsed)
        return;
    file->is_parsed = true;
    idl_reader self = {.store = store, .file = file, .scope = ""};
    size_t errors = file->start.source->errors;
    lexer_start_with(&self.tokens, store, file->start, file->end, idl_scan);
    if (read_declarations(&self, 0) && file->start.source->errors == errors)
        idl_enter_structs(&self);
}
