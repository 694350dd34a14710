#include "bench/subjects/contract.h"

#include "bench/harness/process.h"
#include "bench/subjects/payload.h"

#include <stdlib.h>

enum bulk {
    BULK_NONE,
    BULK_STRING,
    BULK_MESSAGES,
    BULK_NUMBERS
};

struct range {
    size_t offset, size;
};

/* Made once, so that no message pays for a walk of its type. */
struct plan {
    struct range *numbers;
    size_t count;
    enum bulk bulk;
    size_t bulk_offset, item_size, items;
};

typedef RIDL_SEQUENCE(uint8_t) any_handle;

const ridl_contract *chosen_contract;
static struct plan plans[RIDL_ROLE_COUNT];
static char *text; /* for a bulk that is a string */

/* Not every byte is a bool. */
static bool is_number(const ridl_field *field)
{
    return field->item != RIDL_ITEM_BOOL && field->item <= RIDL_ITEM_FLOAT64;
}

static enum bulk bulk_of(const ridl_field *field)
{
    if (field->shape == RIDL_SHAPE_SINGLE)
        return field->item == RIDL_ITEM_STRING && !field->string_bound ? BULK_STRING : BULK_NONE;
    if (field->shape == RIDL_SHAPE_ARRAY || field->length)
        return BULK_NONE;
    if (field->item == RIDL_ITEM_MESSAGE)
        return field->type->flags & RIDL_TYPE_HAS_HANDLE_DEFAULTS ? BULK_NONE : BULK_MESSAGES;
    return is_number(field) ? BULK_NUMBERS : BULK_NONE;
}

static void add_numbers(struct plan *plan, size_t offset, size_t size)
{
    struct range *last = plan->count ? &plan->numbers[plan->count - 1] : NULL;
    if (last && last->offset + last->size == offset) {
        last->size += size;
        return;
    }
    plan->numbers = checked(reallocarray(plan->numbers, plan->count + 1, sizeof *plan->numbers));
    plan->numbers[plan->count++] = (struct range){offset, size};
}

/* A header's frame_id is no place for a payload, so a bulk is not looked for there. */
static void plan_type(struct plan *plan, const ridl_type *type, size_t base)
{
    bool header = strcmp(type->name, "std_msgs/msg/Header") == 0;
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        size_t offset = base + field->offset;
        if (!header && bulk_of(field) > plan->bulk) {
            plan->bulk = bulk_of(field);
            plan->bulk_offset = offset;
            plan->item_size = plan->bulk == BULK_STRING ? 1 : field->item_size;
        }
        if (field->shape == RIDL_SHAPE_SEQUENCE)
            continue;
        size_t count = field->shape == RIDL_SHAPE_ARRAY ? field->length : 1;
        if (is_number(field))
            add_numbers(plan, offset, count * field->item_size);
        for (size_t i = 0; field->item == RIDL_ITEM_MESSAGE && i < count; i++)
            plan_type(plan, field->type, offset + i * field->item_size);
    }
}

size_t contract_choose(const char *id, size_t bulk_bytes, uint32_t readers, enum message_kind *kind)
{
    if (ridl_contract_load(NULL, id, NULL, &chosen_contract) != RIDL_OK)
        die("%s", ridl_last_error());
    if (readers > 1 && chosen_contract->kind != RIDL_OUTPUT_STREAM)
        die("%s is not an output stream, so it has one reader", id);
    size_t largest = 1;
    bool has_bulk = false;
    for (ridl_role role = 0; role < RIDL_ROLE_COUNT; role++) {
        struct plan *plan = &plans[role];
        if (!chosen_contract->types[role])
            continue;
        plan_type(plan, chosen_contract->types[role], 0);
        if (plan->bulk)
            plan->items = (bulk_bytes + plan->item_size - 1) / plan->item_size;
        if (plan->bulk == BULK_STRING && !text)
            text = memset(allocate(bulk_bytes + 1, 1), 'x', bulk_bytes);
        has_bulk |= plan->items > 0;
        size_t size = chosen_contract->types[role]->size + contract_room(role);
        largest = size > largest ? size : largest;
    }
    if (bulk_bytes && !has_bulk)
        die("%s has no unbounded sequence or string to put --size in", id);
    if (chosen_contract->kind == RIDL_QUERY || chosen_contract->kind == RIDL_COMMAND)
        *kind = chosen_contract->kind == RIDL_QUERY ? MESSAGE_QUERY : MESSAGE_COMMAND;
    return largest;
}

size_t contract_room(ridl_role role)
{
    return plans[role].items * plans[role].item_size;
}

static uint8_t filling(uint64_t place)
{
    return (uint8_t)(1 + place % 251);
}

/* Sending fails if the bulk did not fit, so only its status needs a look. */
void contract_write(ridl_role role, void *message, uint64_t place)
{
    const struct plan *plan = &plans[role];
    uint8_t *base = message;
    if (!message)
        return;
    for (size_t i = 0; i < plan->count; i++)
        memset(base + plan->numbers[i].offset, filling(place), plan->numbers[i].size);
    if (!plan->items)
        return;
    void *handle = base + plan->bulk_offset;
    if (plan->bulk == BULK_STRING) {
        ridl_set_string_n(message, handle, text, plan->items);
        return;
    }
    uint8_t *items = ridl_alloc_items(message, handle, plan->items);
    if (items && plan->bulk == BULK_NUMBERS)
        all_pixels_write(items, contract_room(role), place);
}

void contract_check(ridl_role role, const void *message, uint64_t place)
{
    const struct plan *plan = &plans[role];
    const uint8_t *base = message;
    payload_require(!message == !chosen_contract->types[role], "its presence");
    if (!message)
        return;
    for (size_t i = 0; i < plan->count; i++) {
        const uint8_t *first = base + plan->numbers[i].offset;
        payload_require(*first == filling(place) &&
                            memcmp(first, first + 1, plan->numbers[i].size - 1) == 0,
                        "a number");
    }
    if (!plan->items)
        return;
    const any_handle *handle = (const void *)(base + plan->bulk_offset);
    const uint8_t *items = ridl_untyped_items(message, handle);
    payload_require(items && handle->count == plan->items, "a length");
    if (plan->bulk == BULK_STRING)
        payload_require(memcmp(items, text, plan->items) == 0, "a string");
    else if (plan->bulk == BULK_NUMBERS)
        all_pixels_check(items, contract_room(role), place);
}
