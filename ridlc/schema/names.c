#include "ridlc/schema/names.h"

#include "ridlc/schema/derived.h"

#include <ridl/handle.h>

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *first, *others, *rule;
} styles[] = {
    [NAME_SNAKE] = {LOWER_CASE, LOWER_CASE DIGITS "_",
                    "a lower-case letter, then lower-case letters, digits and '_'"},
    [NAME_CONSTANT] = {UPPER_CASE, UPPER_CASE DIGITS "_",
                       "a capital, then capitals, digits and '_'"},
    [NAME_TYPE] = {UPPER_CASE, WORD_CHARACTERS, "a capital, then letters and digits"},
    [NAME_ANY_CASE] = {LOWER_CASE UPPER_CASE, WORD_CHARACTERS,
                       "a letter, then letters, digits and '_'"},
};

static const type_family families[] = {
    {"msg", 1, {""}},
    {"srv", 2, {"_Request", "_Response"}},
    {"action", 3, {"_Goal", "_Result", "_Feedback"}},
};

static const primitive primitives[RIDL_ITEM_MESSAGE] = {
    [RIDL_ITEM_BOOL] = {"bool", 1, 15, false},
    [RIDL_ITEM_BYTE] = {"byte", 1, 16, false},
    [RIDL_ITEM_CHAR] = {"char", 1, 3, false}, /* ROS 2 reads a .msg file's char as uint8 */
    [RIDL_ITEM_INT8] = {"int8", 1, 2, true},
    [RIDL_ITEM_UINT8] = {"uint8", 1, 3, false},
    [RIDL_ITEM_INT16] = {"int16", 2, 4, true},
    [RIDL_ITEM_UINT16] = {"uint16", 2, 5, false},
    [RIDL_ITEM_INT32] = {"int32", 4, 6, true},
    [RIDL_ITEM_UINT32] = {"uint32", 4, 7, false},
    [RIDL_ITEM_INT64] = {"int64", 8, 8, true},
    [RIDL_ITEM_UINT64] = {"uint64", 8, 9, false},
    [RIDL_ITEM_FLOAT32] = {"float32", 4, 10, true},
    [RIDL_ITEM_FLOAT64] = {"float64", 8, 11, true},
    [RIDL_ITEM_STRING] = {"string", RIDL_HANDLE_SIZE, 17, false},
    [RIDL_ITEM_WSTRING] = {"wstring", RIDL_HANDLE_SIZE, 18, false},
};

static bool among(char character, const char *set)
{
    return character && strchr(set, character);
}

bool name_has_style(const char *name, name_style style)
{
    size_t length = strspn(name, styles[style].others);
    return among(*name, styles[style].first) && !name[length] && length <= SCHEMA_MAX_NAME;
}

char *name_restyled(schema_store *store, const char *name, name_style style)
{
    char *restyled = arena_alloc(&store->memory, 2 * strlen(name) + 1), *end = restyled;
    for (const char *at = name; *at; at++) {
        bool after_gap = at == name || among(at[-1], "_-. ");
        bool hump = !after_gap && among(*at, UPPER_CASE) && !among(at[-1], UPPER_CASE);
        if (style == NAME_TYPE && among(*at, "_-. "))
            continue;
        if (hump && (style == NAME_SNAKE || style == NAME_CONSTANT))
            *end++ = '_';
        *end = *at;
        if (among(*at, "-. "))
            *end = '_';
        else if (style == NAME_SNAKE && among(*at, UPPER_CASE))
            *end |= 0x20;
        else if ((style == NAME_CONSTANT || (style == NAME_TYPE && after_gap)) &&
                 among(*at, LOWER_CASE))
            *end = (char)(*end & ~0x20);
        end++;
    }
    return restyled;
}

bool name_check(schema_store *store, schema_place place, const char *what, const char *name,
                name_style style)
{
    if (name_has_style(name, style))
        return true;
    if (strlen(name) > SCHEMA_MAX_NAME) {
        report_error(store, place, "%s is longer than %d characters", what, SCHEMA_MAX_NAME);
        return false;
    }
    report_error(store, place, "'%s' cannot be %s, which is %s", name, what, styles[style].rule);
    const char *restyled = name_restyled(store, name, style);
    if (name_has_style(restyled, style))
        report_likely(store, restyled);
    return false;
}

bool name_ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), tail = strlen(ending);
    return length >= tail && strcmp(name + length - tail, ending) == 0;
}

const type_family *family_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strcmp(word, families[i].word) == 0)
            return &families[i];
    return NULL;
}

bool type_name_parse(schema_store *store, schema_place place, const char *written,
                     const char *package, type_name *name)
{
    char *rest = arena_copy(&store->memory, written, strlen(written));
    const char *words[3] = {strsep(&rest, "/")};
    size_t count = 1;
    while (rest && count < COUNT_OF(words))
        words[count++] = strsep(&rest, "/");
    name->package = count > 1 ? words[0] : package;
    name->family = family_named(count > 2 ? words[1] : "msg");
    if (rest || !name->package || !name->family) {
        report_error(store, place, "'%.200s' is not a type's name", written);
        report_suggestion(store, "write package/msg/Name, package/srv/Name or package/action/Name");
        return false;
    }
    const char *last = words[count - 1];
    if (!name_check(store, place, "a package's name", name->package, NAME_SNAKE) ||
        !name_check(store, place, "a type's name", last, NAME_TYPE))
        return false;

    name->full = arena_printf(&store->memory, "%s/%s/%s", name->package, name->family->word, last);
    const char *suffix = derived_suffix(name->family, last);
    for (size_t i = 0; i < name->family->part_count; i++)
        if (name_ends_with(last, name->family->suffixes[i]))
            suffix = name->family->suffixes[i];
    name->is_message = suffix != NULL;
    name->unit =
        arena_copy(&store->memory, name->full, strlen(name->full) - (suffix ? strlen(suffix) : 0));
    return true;
}

const char *type_name_in_field(arena *memory, const char *full)
{
    const char *family = strchr(full, '/');
    if (!family || strncmp(family, "/msg/", 5) != 0)
        return full;
    return arena_printf(memory, "%.*s%s", (int)(family - full), full, family + 4);
}

const primitive *primitive_of(ridl_item item)
{
    return &primitives[item];
}

const char *primitive_meant(const char *word)
{
    static const char *const habits[][2] = {
        {"time", "builtin_interfaces/msg/Time"},
        {"duration", "builtin_interfaces/msg/Duration"},
        {"float", "float32"},
        {"double", "float64"},
        {"int", "int32"},
        {"boolean", "bool"},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (strcmp(word, habits[i][0]) == 0)
            return habits[i][1];
    spelling guess = {.word = word};
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        spelling_consider(&guess, primitives[i].name);
    return guess.best;
}

static bool take(const char **at, const char *text)
{
    bool found = strncmp(*at, text, strlen(text)) == 0;
    *at += found ? strlen(text) : 0;
    return found;
}

static bool take_bound(const char **at, uint32_t *bound)
{
    size_t digits = strspn(*at, DIGITS);
    unsigned long long value = digits ? strtoull(*at, NULL, 10) : 0;
    *at += digits;
    *bound = (uint32_t)value;
    return value > 0 && value <= UINT32_MAX;
}

static bool take_shape(const char **at, ridl_field *field)
{
    if (take(at, "[]")) {
        field->shape = RIDL_SHAPE_SEQUENCE;
    } else if (take(at, "[")) {
        field->shape = take(at, "<=") ? RIDL_SHAPE_SEQUENCE : RIDL_SHAPE_ARRAY;
        return take_bound(at, &field->length) && take(at, "]");
    }
    return true;
}

const char *type_spec_parse(schema_store *store, schema_place place, const char *spec,
                            ridl_field *field)
{
    const char *at = spec + strcspn(spec, "<[");
    const char *base = arena_copy(&store->memory, spec, (size_t)(at - spec));
    field->item = 0;
    while (field->item < RIDL_ITEM_MESSAGE && strcmp(base, primitives[field->item].name) != 0)
        field->item++;

    bool is_string = field->item == RIDL_ITEM_STRING || field->item == RIDL_ITEM_WSTRING;
    bool bound_fits = !is_string || !take(&at, "<=") || take_bound(&at, &field->string_bound);
    if (bound_fits && take_shape(&at, field) && !*at)
        return base;
    report_error(store, place, "'%.200s' is not a type", spec);
    report_suggestion(store, "write T, T[], T[N], T[<=N] or string<=N, with N from 1 to %u",
                      UINT32_MAX);
    return NULL;
}
