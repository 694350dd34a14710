/* The input spoils a real message of a type that has every kind of field. An unspoilt one passes.
 * Whatever passes is read in full through the accessors, from memory of its exact size. */
#include "ridlc/schema/schema.h"
#include "runtime/message/builder.h"
#include "runtime/message/verify.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

enum {
    ITEMS = 2
};

static const ridl_type *whole;
static void *genuine;
static size_t genuine_size;

static void make_genuine(void)
{
    static struct message_mould mould;
    static schema_store *store;
    store = schema_create(false);
    require(schema_add_catalog(store, CATALOG) && schema_add_path(store, TRIAL_TYPES));
    require((whole = schema_find_type(store, "trial/msg/Whole")));
    require(mould_open(&mould, whole, MESSAGE_BULK_ALIGNMENT, 0) == RIDL_OK);
    mould.last_tag = 1; /* so that an input always does the same */
    require(posix_memalign(&genuine, MESSAGE_BULK_ALIGNMENT, mould_loan_size(&mould, 4096)) == 0);
    char *message = message_begin(&mould, genuine, 4096);
    for (const ridl_field *field = whole->fields; field < whole->fields + whole->field_count;
         field++)
        if (field->shape == RIDL_SHAPE_SEQUENCE && !field->default_count)
            require(ridl_alloc_items(message, message + field->offset, ITEMS));
    require(message_seal(message, &genuine_size) == RIDL_OK);
}

static void walk(const void *message, const ridl_type *type, const char *bytes);

static void walk_item(const void *message, const ridl_field *field, const void *item)
{
    const ridl_str *text = item;
    if (field->type) {
        walk(message, field->type, item);
    } else if (is_text(field)) {
        require(!field->string_bound || text->count <= field->string_bound);
        require(field->item == RIDL_ITEM_STRING ? strlen(ridl_string(message, text)) <= text->count
                                                : ridl_wstring(message, item)[text->count] == 0);
    } else {
        require((uintptr_t)item % field->item_size == 0);
        unsigned last = ((const volatile unsigned char *)item)[field->item_size - 1];
        require(field->item != RIDL_ITEM_BOOL || last <= 1);
    }
}

static void walk(const void *message, const ridl_type *type, const char *bytes)
{
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        const char *items = bytes + field->offset;
        size_t count = items_in_place(field);
        if (field->shape == RIDL_SHAPE_SEQUENCE) {
            count = ((const ridl_str *)(const void *)items)->count;
            items = ridl_untyped_items(message, items);
            require(items && (!field->length || count <= field->length));
        }
        for (size_t i = 0; i < count; i++)
            walk_item(message, field, items + i * field->item_size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!genuine)
        make_genuine();
    struct script script = {data, size};
    size_t cut = script_choose(&script, 256), length = genuine_size - (cut < 128 ? 0 : cut - 127);
    void *bytes;
    require(posix_memalign(&bytes, 16, length) == 0);
    struct message_prefix *prefix = memcpy(bytes, genuine, length);
    prefix->size = (uint32_t)(length - sizeof *prefix);
    bool is_spoilt = script_spoil(&script, bytes, length) || length < genuine_size;
    if (message_verify(whole, bytes, length) == RIDL_OK)
        walk(prefix + 1, whole, (const char *)(prefix + 1));
    else
        require(is_spoilt);
    free(bytes);
    return 0;
}
