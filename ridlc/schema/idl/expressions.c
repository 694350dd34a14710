/* Values, types and annotations. */
#include "ridlc/schema/idl/reader.h"
#include "ridlc/schema/utf8.h"
#include "ridlc/schema/value.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *const keywords[RIDL_ITEM_MESSAGE] = {
    [RIDL_ITEM_BOOL] = "boolean",  [RIDL_ITEM_BYTE] = "octet",     [RIDL_ITEM_CHAR] = "uint8",
    [RIDL_ITEM_FLOAT32] = "float", [RIDL_ITEM_FLOAT64] = "double",
};

const char *idl_keyword(ridl_item item)
{
    return keywords[item] ? keywords[item] : primitive_of(item)->name;
}

/* ROS 2 repeats its typedefs in every file that needs them, so the last of a name stands. */
void idl_define(idl_reader *self, const char *name, idl_symbol symbol)
{
    arena *memory = &self->store->memory;
    const char *key = arena_printf(memory, "%s%s", self->scope, name);
    self->store->idl_expansion += strlen(key) + sizeof symbol;
    idl_symbol *known = dict_get(self->store->idl_symbols, key);
    if (!known)
        dict_put(memory, &self->store->idl_symbols, key,
                 known = arena_alloc(memory, sizeof *known));
    *known = symbol;
}

/* "a::_b" is "a/b". */
static const char *with_slashes(idl_reader *self, const char *name)
{
    char *path = arena_alloc(&self->store->memory, strlen(name) + 1), *end = path;
    for (name += strspn(name, ":"); *name; name += strspn(name, ":")) {
        name += *name == '_';
        size_t length = strcspn(name, ":");
        end = mempcpy(end, name, length);
        name += length;
        if (*name)
            *end++ = '/';
    }
    return path;
}

/* In this scope, and then in each around it. A struct's scope is its module of constants. */
static const idl_symbol *look_up(idl_reader *self, const char *name)
{
    const char *path = with_slashes(self, name), *scope = self->struct_scope;
    if (*name == ':' || !scope)
        scope = *name == ':' ? "" : self->scope;
    for (int length = (int)strlen(scope); length >= 0; length--) {
        if (length && scope[length - 1] != '/')
            continue;
        self->key.length = 0;
        strbuf_printf(&self->store->memory, &self->key, "%.*s%s", length, scope, path);
        const idl_symbol *symbol = dict_get(self->store->idl_symbols, self->key.data);
        if (symbol)
            return symbol;
    }
    return NULL;
}

/* A whole number in decimal, where IDL's may be octal; any other without a fixed-point 'd'. */
static const char *number_literal(schema_store *store, const char *word)
{
    char *end;
    errno = 0;
    unsigned long long number = strtoull_l(word, &end, 0, store->c_locale);
    if (!*end && !errno)
        return arena_printf(&store->memory, "%llu", number);
    size_t length = strlen(word);
    return arena_copy(&store->memory, word, length - ((word[length - 1] | 0x20) == 'd'));
}

static bool read_word_value(idl_reader *self, idl_value *value)
{
    static const char *const words[][2] = {
        {"TRUE", "true"}, {"FALSE", "false"}, {"inf", "inf"}, {"nan", "nan"}};
    token word;
    if (!lexer_word(&self->tokens, "a value", &word))
        return false;
    const idl_symbol *symbol = look_up(self, word.text);
    *value = symbol ? symbol->value : (idl_value){0};
    if (strchr(DIGITS ".", *word.text))
        value->literal = number_literal(self->store, word.text);
    for (size_t i = 0; i < COUNT_OF(words) && !value->literal; i++)
        if (strcasecmp_l(word.text, words[i][0], self->store->c_locale) == 0)
            value->literal = words[i][1];
    if (!value->literal)
        report_error(self->store, word.place, "there is no constant '%.200s'", word.text);
    return value->literal;
}

static void read_quoted_value(idl_reader *self, idl_value *value)
{
    arena *memory = &self->store->memory;
    bool is_character = name_ends_with(self->tokens.next.text, "'");
    strbuf text = {0};
    while (self->tokens.next.kind == TOKEN_STRING) {
        const char *piece = lexer_take(&self->tokens).value;
        strbuf_add(memory, &text, piece, strlen(piece));
    }
    const char *string = strbuf_text(&text), *rest = string;
    uint32_t code = *rest ? utf8_next(&rest) : 0;
    *value = is_character && code && !*rest
                 ? (idl_value){.literal = arena_printf(memory, "%u", code)}
                 : (idl_value){value_quoted(memory, string, '"'), string};
}

bool idl_read_value(idl_reader *self, idl_value *value)
{
    if (self->tokens.next.kind == TOKEN_STRING) {
        read_quoted_value(self, value);
        return true;
    }
    const schema_place sign = self->tokens.next.place;
    bool negates = !lexer_accept(&self->tokens, "+") && lexer_accept(&self->tokens, "-");
    if (!read_word_value(self, value))
        return false;
    if (!value->string && strnlen(value->literal, SCHEMA_MAX_NAME + 1) > SCHEMA_MAX_NAME) {
        report_error(self->store, sign, "a number is at most %d characters", SCHEMA_MAX_NAME);
        return false;
    }
    if (negates && value->string) {
        report_error(self->store, sign, "a string cannot be negative");
        return false;
    }
    if (negates)
        value->literal = *value->literal == '-'
                             ? value->literal + 1
                             : arena_printf(&self->store->memory, "-%s", value->literal);
    return true;
}

/* Gives `before`, the number and `after`, and takes the `closing` mark. */
static const char *read_bound(idl_reader *self, const char *before, const char *after,
                              const char *closing)
{
    const schema_place place = self->tokens.next.place;
    idl_value value;
    if (!idl_read_value(self, &value))
        return NULL;
    if (value.literal[strspn(value.literal, DIGITS)] || *value.literal == '0') {
        report_error(self->store, place, "a bound is a whole number above 0");
        return NULL;
    }
    return idl_expect(self, closing)
               ? arena_printf(&self->store->memory, "%s%s%s", before, value.literal, after)
               : NULL;
}

static bool refuse(idl_reader *self, schema_place place, const char *what)
{
    report_error(self->store, place, "a .msg file has nothing like %s, so it cannot be read", what);
    return false;
}

/* The .msg name of a primitive that begins with `word`, or NULL. */
static const char *read_primitive(idl_reader *self, const char *word)
{
    lexer *tokens = &self->tokens;
    bool is_unsigned = strcmp(word, "unsigned") == 0;
    if (is_unsigned && (lexer_sees(tokens, "short") || lexer_sees(tokens, "long")))
        word = lexer_take(tokens).text;
    if (strcmp(word, "short") == 0)
        return is_unsigned ? "uint16" : "int16";
    if (strcmp(word, "long") == 0 && lexer_accept(tokens, "long"))
        return is_unsigned ? "uint64" : "int64";
    if (strcmp(word, "long") == 0)
        return is_unsigned ? "uint32" : "int32";
    for (ridl_item item = 0; item < RIDL_ITEM_MESSAGE; item++)
        if (strcmp(word, item == RIDL_ITEM_CHAR ? "char" : idl_keyword(item)) == 0)
            return primitive_of(item)->name;
    return NULL;
}

/* A struct that has not been met is looked for later, as a .msg file's field is. */
static bool name_type(idl_reader *self, token word, idl_type *type)
{
    const idl_symbol *symbol = look_up(self, word.text);
    if (symbol && symbol->type.base) {
        *type = symbol->type;
        return true;
    }
    const char *path = with_slashes(self, word.text);
    /* "T" is in this module, and "msg::T" in this package. */
    int outer = strchr(path, '/') ? 0 : (int)strlen(self->scope);
    if (*self->scope && strncmp(path, "msg/", 4) == 0 && !strchr(path + 4, '/'))
        outer = (int)strcspn(self->scope, "/") + 1;
    if (!name_has_style(basename(path), NAME_TYPE)) {
        report_error(self->store, word.place, "there is no type '%.200s'", word.text);
        return false;
    }
    type_name name;
    path = arena_printf(&self->store->memory, "%.*s%s", outer, self->scope, path);
    if (!type_name_parse(self->store, word.place, path, NULL, &name))
        return false;
    type->base = type_name_in_field(&self->store->memory, name.full);
    return true;
}

/* Any type but a sequence that is written out. */
static bool read_item_type(idl_reader *self, idl_type *type)
{
    static const char *const foreign[] = {"wchar", "fixed", "map", "any"};
    token word;
    if (!lexer_word(&self->tokens, "a type", &word))
        return false;
    if (strcmp(word.text, "sequence") == 0)
        return refuse(self, word.place, "a sequence of sequences");
    if (strcmp(word.text, "long") == 0 && lexer_sees(&self->tokens, "double"))
        return refuse(self, word.place, "'long double'");
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (strcmp(word.text, foreign[i]) == 0)
            return refuse(self, word.place, arena_printf(&self->store->memory, "'%s'", word.text));
    *type = (idl_type){.base = read_primitive(self, word.text), .bounds = ""};
    if (!type->base)
        return name_type(self, word, type);
    if (name_ends_with(type->base, "string") && lexer_accept(&self->tokens, "<"))
        type->base =
            read_bound(self, arena_printf(&self->store->memory, "%s<=", type->base), "", ">");
    return type->base;
}

bool idl_read_type(idl_reader *self, idl_type *type)
{
    const schema_place place = self->tokens.next.place;
    if (!lexer_accept(&self->tokens, "sequence"))
        return read_item_type(self, type);
    if (!idl_expect(self, "<") || !read_item_type(self, type))
        return false;
    if (*type->bounds)
        return refuse(self, place, "a sequence of arrays or sequences");
    type->bounds = lexer_accept(&self->tokens, ",") ? read_bound(self, "[<=", "]", ">")
                   : idl_expect(self, ">")          ? "[]"
                                                    : NULL;
    return type->bounds;
}

bool idl_read_declarator(idl_reader *self, idl_type *type, token *name)
{
    if (!idl_identifier(self, "a name", name))
        return false;
    while (type->bounds && lexer_accept(&self->tokens, "[")) {
        if (*type->bounds)
            return refuse(self, name->place, "an array of arrays or sequences");
        type->bounds = read_bound(self, "[", "]", "]");
    }
    return type->bounds;
}

/* From after the '(': "1" or "value=1", and 'language="comment", text="..."'. */
static bool read_arguments(idl_reader *self, idl_value *value, bool *is_comment)
{
    lexer *tokens = &self->tokens;
    do {
        idl_value other, *wanted = value;
        bool is_language = lexer_accept(tokens, "language");
        if (lexer_accept(tokens, "placement")) {
            token placement;
            if (!idl_expect(self, "=") || !lexer_word(tokens, "a placement", &placement))
                return false;
            continue;
        }
        if (is_language)
            wanted = &other;
        bool is_named =
            is_language || lexer_accept(tokens, "value") || lexer_accept(tokens, "text");
        if ((is_named && !idl_expect(self, "=")) || !idl_read_value(self, wanted))
            return false;
        *is_comment |= is_language && other.string && strcmp(other.string, "comment") == 0;
    } while (lexer_accept(tokens, ","));
    return idl_expect(self, ")");
}

static bool skip_arguments(idl_reader *self)
{
    lexer *tokens = &self->tokens;
    for (size_t depth = 1; tokens->next.kind != TOKEN_END; lexer_take(tokens)) {
        depth += lexer_sees(tokens, "(");
        if (lexer_sees(tokens, ")") && --depth == 0)
            break;
    }
    return idl_expect(self, ")");
}

static bool read_note(idl_reader *self, idl_notes *notes)
{
    /* Passing over these would misread the bytes. */
    static const char *const foreign[] = {"optional", "mutable", "bit_bound", "non_serialized"};
    lexer *tokens = &self->tokens;
    token name;
    if (!lexer_word(tokens, "an annotation's name", &name))
        return false;
    bool has_arguments = lexer_accept(tokens, "("), is_comment = false;
    bool is_foreign = strcmp(name.text, "extensibility") == 0 && lexer_sees(tokens, "MUTABLE");
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        is_foreign |= strcmp(name.text, foreign[i]) == 0;
    if (is_foreign)
        return refuse(self, name.place, arena_printf(&self->store->memory, "this @%s", name.text));
    if (!has_arguments)
        return true;
    idl_value text = {0};
    idl_value *value = strcmp(name.text, "default") == 0    ? &notes->initial
                       : strcmp(name.text, "value") == 0    ? &notes->number
                       : strcmp(name.text, "verbatim") == 0 ? &text
                                                            : NULL;
    if (!value)
        return skip_arguments(self);
    if (!read_arguments(self, value, &is_comment))
        return false;
    if (is_comment)
        notes->comment = text.string;
    return true;
}

bool idl_read_notes(idl_reader *self, idl_notes *notes)
{
    *notes = (idl_notes){0};
    while (lexer_accept(&self->tokens, "@"))
        if (!read_note(self, notes))
            return false;
    return true;
}
