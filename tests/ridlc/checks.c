#include "tests/ridlc/checks.h"

#include "ridlc/schema/definition.h"
#include "ridlc/schema/names.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <uchar.h>
#include <unistd.h>

static arena memory;
static char *scratch;
static schema_store **stores;
static size_t store_count;

void enter_scratch(void)
{
    scratch = format("%s/ridlc-test.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    unsetenv("RIDL_PATH");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void leave_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (store_count)
        schema_destroy(stores[--store_count]);
    arena_free(&memory);
}

char *format(const char *pattern, ...)
{
    strbuf text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    strbuf_vprintf(&memory, &text, pattern, arguments);
    va_end(arguments);
    return text.data;
}

char *repeated(const char *text, size_t times)
{
    char *all = arena_alloc(&memory, strlen(text) * times + 1);
    for (char *end = all; times; times--)
        end = stpcpy(end, text);
    return all;
}

char *joined(const char *const *pieces)
{
    strbuf text = {0};
    strbuf_add(&memory, &text, "", 0);
    for (; *pieces; pieces++)
        strbuf_add(&memory, &text, *pieces, strlen(*pieces));
    return text.data;
}

void write_bytes(const char *path, const char *bytes, size_t length)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_copy(&memory, path, (size_t)(slash - path)), 0777);
    FILE *file = fopen(path, "w");
    cr_assert(file, "cannot write %s", path);
    cr_assert_eq(fwrite(bytes, 1, length, file), length);
    cr_assert_eq(fclose(file), 0);
}

void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

static char *read_stream(FILE *stream)
{
    strbuf text = {0};
    char block[4096];
    size_t length;
    do {
        length = fread(block, 1, sizeof block, stream);
        strbuf_add(&memory, &text, block, length);
    } while (length);
    return text.data;
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    cr_assert(file, "cannot read %s", path);
    char *text = read_stream(file);
    fclose(file);
    return text;
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *run(int status, const char *pattern, ...)
{
    strbuf command = {0};
    va_list arguments;
    va_start(arguments, pattern);
    strbuf_vprintf(&memory, &command, pattern, arguments);
    va_end(arguments);
    FILE *pipe = popen(format("exec 2>&1; %s", command.data), "r");
    cr_assert(pipe);
    char *output = read_stream(pipe);
    int result = pclose(pipe);
    cr_assert(WIFEXITED(result) && WEXITSTATUS(result) == status, "%s\nended with %#x:\n%.4000s",
              command.data, (unsigned)result, output);
    expect_no_text(output, "Sanitizer");
    expect_no_text(output, "runtime error");
    return output;
}

schema_store *new_store(bool lenient)
{
    schema_store *store = schema_create(lenient);
    cr_assert(store);
    ARENA_PUSH(&memory, stores, store_count, store);
    return store;
}

schema_store *catalog_store(bool lenient)
{
    schema_store *store = new_store(lenient);
    cr_assert(schema_add_catalog(store, CATALOG));
    return store;
}

char *reports_of(const schema_store *store)
{
    strbuf text = {0};
    strbuf_add(&memory, &text, "", 0);
    for (const schema_diagnostic *at = schema_diagnostics(store); at; at = at->next)
        strbuf_printf(&memory, &text, "%u:%u: %s: %s%s\n", at->line, at->column,
                      at->severity == SCHEMA_ERROR ? "error" : "warning", at->message,
                      at->suggestion ? format(" (%s)", at->suggestion) : "");
    return text.data;
}

const ridl_type *must_find_type(schema_store *store, const char *name)
{
    const ridl_type *type = schema_find_type(store, name);
    cr_assert(type, "%s:\n%s", name, reports_of(store));
    return type;
}

const ridl_contract *must_find_contract(schema_store *store, const char *id)
{
    const ridl_contract *contract = schema_find_contract(store, id);
    cr_assert(contract, "%s:\n%s", id, reports_of(store));
    return contract;
}

void expect_text(const char *text, const char *part)
{
    cr_expect(strstr(text, part), "no \"%s\" in:\n%.4000s", part, text);
}

void expect_no_text(const char *text, const char *part)
{
    cr_expect(!strstr(text, part), "\"%s\" is in:\n%.4000s", part, text);
}

static bool same_string(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_default(const ridl_field *a, const ridl_field *b, size_t i)
{
    if (a->item == RIDL_ITEM_STRING)
        return same_string(((char *const *)a->defaults)[i], ((char *const *)b->defaults)[i]);
    if (a->item != RIDL_ITEM_WSTRING)
        return memcmp((const char *)a->defaults + i * a->item_size,
                      (const char *)b->defaults + i * a->item_size, a->item_size) == 0;
    const char16_t *one = ((char16_t *const *)a->defaults)[i];
    const char16_t *other = ((char16_t *const *)b->defaults)[i];
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

/* IDL has a .msg file's char as uint8. */
static bool same_item(ridl_item a, ridl_item b, bool exactly)
{
    return a == b || (!exactly && a == RIDL_ITEM_CHAR && b == RIDL_ITEM_UINT8);
}

static bool same_field(const ridl_field *a, const ridl_field *b, bool exactly)
{
    bool same = same_string(a->name, b->name) && same_item(a->item, b->item, exactly) &&
                a->shape == b->shape && a->offset == b->offset && a->item_size == b->item_size &&
                a->length == b->length && a->string_bound == b->string_bound &&
                a->default_count == b->default_count;
    for (size_t i = 0; same && i < a->default_count; i++)
        same = same_default(a, b, i);
    return same;
}

static void compare_types(const ridl_type *a, const ridl_type *b, bool exactly)
{
    if (!a || !b) {
        if (a != b)
            cr_assert_fail("only one side has a type");
        return;
    }
    if (!same_string(a->name, b->name) || !same_string(a->hash, b->hash) || a->size != b->size ||
        a->alignment != b->alignment || a->flags != b->flags || a->field_count != b->field_count ||
        (exactly && !same_string(joined(a->text), joined(b->text))))
        cr_assert_fail("%s differs from %s", a->name, b->name);
    for (uint32_t i = 0; i < a->field_count; i++) {
        if (!same_field(&a->fields[i], &b->fields[i], exactly))
            cr_assert_fail("%s differs in %s", a->name, a->fields[i].name);
        compare_types(a->fields[i].type, b->fields[i].type, exactly);
    }
}

void expect_same_type(const ridl_type *a, const ridl_type *b)
{
    compare_types(a, b, true);
}

void expect_same_contract(const ridl_contract *a, const ridl_contract *b)
{
    cr_assert(same_string(a->id, b->id) && a->kind == b->kind &&
                  a->major_version == b->major_version && a->minor_version == b->minor_version &&
                  a->annotation_count == b->annotation_count &&
                  same_string(joined(a->text), joined(b->text)),
              "%s differs from %s", a->id, b->id);
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        expect_same_type(a->types[role], b->types[role]);
    for (uint32_t i = 0; i < a->annotation_count; i++) {
        const ridl_annotation *one = &a->annotations[i], *other = &b->annotations[i];
        cr_assert(same_string(one->field, other->field) && one->role == other->role &&
                      same_string(one->key, other->key) &&
                      same_string(one->parameter, other->parameter) &&
                      same_string(one->value, other->value),
                  "%s differs in @%s", a->id, one->key);
    }
}

static void add_definition_of(schema_store *store, const ridl_type *type)
{
    char *definition = schema_definition(type);
    bool added =
        definition && schema_add_definition(store, type->name, definition, strlen(definition));
    free(definition);
    cr_assert(added, "%s:\n%s", type->name, reports_of(store));
}

void expect_type_rebuilds(const ridl_type *type)
{
    schema_store *store = new_store(false);
    add_definition_of(store, type);
    expect_same_type(type, must_find_type(store, type->name));
}

void expect_contract_rebuilds(const ridl_contract *contract)
{
    schema_store *store = new_store(false);
    const char *text = joined(contract->text);
    cr_assert(schema_add_contract(store, "text", text, strlen(text)), "%s", reports_of(store));
    for (size_t role = 0; role < RIDL_ROLE_COUNT; role++)
        if (contract->types[role])
            add_definition_of(store, contract->types[role]);
    expect_same_contract(contract, must_find_contract(store, contract->id));
}

static void expect_idl_rebuilds(schema_store *store, const schema_unit *unit)
{
    const char *idl = schema_unit_idl(store, unit);
    schema_store *again = new_store(false);
    cr_assert(idl && schema_add_definition(again, unit->name, idl, strlen(idl)), "%s\n%s", idl,
              reports_of(again));
    for (size_t i = 0; i < SCHEMA_MAX_PARTS && unit->messages[i]; i++) {
        const schema_message *message = unit->messages[i];
        const ridl_type *type = must_find_type(again, message->type.name);
        compare_types(&message->type, type, false);
        cr_assert_eq(schema_message_of(type)->constant_count, message->constant_count);
        for (size_t j = 0; j < message->constant_count; j++) {
            const schema_constant *a = &message->constants[j];
            const schema_constant *b = &schema_message_of(type)->constants[j];
            ridl_field value = {.name = a->name, .item = a->item, .default_count = 1},
                       other = value;
            value.item_size = other.item_size = primitive_of(a->item)->size;
            value.defaults = a->value;
            other.name = b->name, other.item = b->item, other.defaults = b->value;
            if (!same_field(&value, &other, false))
                cr_assert_fail("%s differs in %s", type->name, a->name);
        }
    }
}

size_t expect_all_rebuild(schema_store *store)
{
    cr_assert(schema_build_all(store), "%s", reports_of(store));
    size_t count = 0;
    for (const schema_unit *unit = schema_units(store); unit; unit = unit->next, count++) {
        if (unit->contract)
            expect_contract_rebuilds(unit->contract);
        else
            expect_idl_rebuilds(store, unit);
        for (size_t i = 0; i < SCHEMA_MAX_PARTS; i++)
            if (unit->messages[i])
                expect_type_rebuilds(&unit->messages[i]->type);
    }
    return count;
}

void expect_headers_compile(const char *folder)
{
    static const char *const compilers[] = {
        "gcc -std=c11 -Wstrict-prototypes -Wmissing-prototypes",
        "clang -std=c11 -Wstrict-prototypes -Wmissing-prototypes",
        "gcc -std=gnu11 -D_GNU_SOURCE",
        "g++ -x c++ -std=c++17",
        "clang++ -x c++ -std=gnu++17",
    };
    write_file("all.c", "#include <assert.h>\n#include <errno.h>\n#include <iso646.h>\n"
                        "#include <signal.h>\n#include <stdio.h>\n#include <sys/stat.h>\n"
                        "#include <sys/sysmacros.h>\n");
    run(0, "find %s -name '*.h' -printf '#include \"%%p\"\\n' | grep . >>all.c", folder);
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        run(0,
            "%s -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla "
            "-Wcast-qual "
            "-Wwrite-strings -Werror -fsyntax-only " RIDL_INCLUDES " all.c",
            compilers[i]);
}
