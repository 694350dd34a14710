#include "tests/runtime/contracts/random.h"

#include "tests/runtime/fixture.h"

#include <sys/param.h>

enum {
    LONGEST_TEXT = 40,
    MOST_MESSAGES = 3,
    MOST_NUMBERS = 300
};

/* With neither message it only adds up the room. Places are offsets from the message's start. */
struct walk {
    char *filled;
    const char *checked;
    size_t room;
    unsigned seed;
    const char *frame; /* what the contract's @frame allows */
};

static uint32_t roll(struct walk *walk, uint32_t most)
{
    return (uint32_t)rand_r(&walk->seed) % (most + 1);
}

/* Empty and full are the likeliest. */
static uint32_t roll_count(struct walk *walk, uint32_t bound, uint32_t most)
{
    most = bound ? MIN(bound, most) : most;
    uint32_t choice = roll(walk, 3);
    return choice == 0 ? 0 : choice == 1 ? most : roll(walk, most);
}

static void expect(bool holds, const ridl_field *field)
{
    if (!holds)
        check_fail(__FILE__, __LINE__, "the field '%s' is not what was sent", field->name);
}

static size_t check_handle(struct walk *walk, const ridl_field *field, size_t place, size_t count)
{
    const ridl_str *handle = (const void *)(walk->checked + place);
    const char *items = ridl_untyped_items(walk->checked, handle);
    expect(items && handle->count == count, field);
    return (size_t)(items - walk->checked);
}

static void walk_number(struct walk *walk, const ridl_field *field, size_t place)
{
    for (size_t i = place; i < place + field->item_size; i++) {
        char byte = (char)roll(walk, field->item == RIDL_ITEM_BOOL ? 1 : UINT8_MAX);
        if (field->item == RIDL_ITEM_FLOAT32 && i == place + 2)
            byte |= 0x40; /* no signalling NaN, which Python would quieten */
        if (walk->filled)
            walk->filled[i] = byte;
        if (walk->checked)
            expect(walk->checked[i] == byte, field);
    }
}

static void walk_text(struct walk *walk, const ridl_field *field, size_t place)
{
    char narrow[LONGEST_TEXT + 1] = "";
    char16_t wide[LONGEST_TEXT + 1] = u"";
    size_t length = roll_count(walk, field->string_bound, LONGEST_TEXT);
    for (size_t i = 0; i < length; i++) {
        narrow[i] = (char)(1 + roll(walk, 126));
        wide[i] = (char16_t)(1 + roll(walk, 0xd000));
    }
    bool is_wide = field->item == RIDL_ITEM_WSTRING;
    const void *text = is_wide ? (void *)wide : narrow;
    if (walk->frame && strcmp(field->name, "frame_id") == 0)
        length = strlen(text = walk->frame);
    size_t size = (length + 1) << is_wide;
    walk->room += size + is_wide;
    if (walk->filled) {
        void *handle = walk->filled + place;
        assert_ok(is_wide ? ridl_set_wstring(walk->filled, handle, text)
                          : ridl_set_string(walk->filled, handle, text));
    }
    if (walk->checked) {
        size_t found = check_handle(walk, field, place, length);
        expect(length == 0 || memcmp(walk->checked + found, text, size) == 0, field);
    }
}

/* Gives the place of the items. */
static size_t walk_sequence(struct walk *walk, const ridl_field *field, size_t place, size_t count)
{
    walk->room += RIDL_ROOM(char, count * field->item_size);
    if (!walk->filled)
        return walk->checked ? check_handle(walk, field, place, count) : 0;
    char *items = ridl_alloc_items(walk->filled, walk->filled + place, count);
    assert_ok(items ? RIDL_OK : RIDL_NO_ROOM);
    return (size_t)(items - walk->filled);
}

static void walk_message(struct walk *walk, const ridl_type *type, size_t start)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_field *field = &type->fields[i];
        bool is_text = field->item == RIDL_ITEM_STRING || field->item == RIDL_ITEM_WSTRING;
        size_t place = start + field->offset;
        size_t count = field->shape == RIDL_SHAPE_ARRAY ? field->length : 1;
        if (field->shape == RIDL_SHAPE_SEQUENCE) {
            count = roll_count(walk, field->length,
                               field->type || is_text ? MOST_MESSAGES : MOST_NUMBERS);
            place = walk_sequence(walk, field, place, count);
        }
        for (; count > 0; count--, place += field->item_size) {
            if (field->type)
                walk_message(walk, field->type, place);
            else
                (is_text ? walk_text : walk_number)(walk, field, place);
        }
    }
}

static size_t follow(struct recipe recipe, struct walk walk)
{
    walk.seed = recipe.seed * RIDL_ROLE_COUNT + recipe.role;
    for (uint32_t i = 0; i < recipe.contract->annotation_count; i++)
        if (strcmp(recipe.contract->annotations[i].key, "frame") == 0)
            walk.frame = recipe.contract->annotations[i].value;
    walk_message(&walk, recipe.contract->types[recipe.role], 0);
    return walk.room;
}

size_t random_room(struct recipe recipe)
{
    return follow(recipe, (struct walk){0});
}

void random_fill(struct recipe recipe, void *message)
{
    follow(recipe, (struct walk){.filled = message});
}

void random_check(struct recipe recipe, const void *message)
{
    assert_equal(!message, !recipe.contract->types[recipe.role]);
    if (message)
        follow(recipe, (struct walk){.checked = message});
}
