#include "ridlc/schema/hash.h"

#include "ridlc/schema/closure.h"
#include "ridlc/schema/names.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From type_description_interfaces/msg/FieldType. All but the first add to an item's id. */
enum {
    ID_NESTED = 1,
    ID_BOUNDED_STRING = 4,
    ID_ARRAY = 48,
    ID_BOUNDED_SEQUENCE = 96,
    ID_SEQUENCE = 144
};

static void feed(struct sha256_ctx *digest, const char *text)
{
    sha256_update(digest, strlen(text), (const uint8_t *)text);
}

/* The hash is of JSON with exactly this spacing. No name needs escaping. */
static void feed_field(struct sha256_ctx *digest, const ridl_field *field)
{
    unsigned id = field->type ? ID_NESTED : primitive_of(field->item)->hash_id;
    id += field->string_bound ? ID_BOUNDED_STRING : 0;
    if (field->shape == RIDL_SHAPE_ARRAY)
        id += ID_ARRAY;
    else if (field->shape == RIDL_SHAPE_SEQUENCE)
        id += field->length ? ID_BOUNDED_SEQUENCE : ID_SEQUENCE;
    char numbers[128];
    snprintf(numbers, sizeof numbers,
             "\", \"type\": {\"type_id\": %u, \"capacity\": %u, \"string_capacity\": %u, ", id,
             field->length, field->string_bound);
    feed(digest, "{\"name\": \"");
    feed(digest, field->name);
    feed(digest, numbers);
    feed(digest, "\"nested_type_name\": \"");
    feed(digest, field->type ? field->type->name : "");
    feed(digest, "\"}}");
}

static void feed_type(struct sha256_ctx *digest, const ridl_type *type)
{
    static const ridl_field filler = {.name = SCHEMA_FILLER, .item = RIDL_ITEM_UINT8};
    feed(digest, "{\"type_name\": \"");
    feed(digest, type->name);
    feed(digest, "\", \"fields\": [");
    if (!type->field_count)
        feed_field(digest, &filler);
    for (uint32_t i = 0; i < type->field_count; i++) {
        feed(digest, i ? ", " : "");
        feed_field(digest, &type->fields[i]);
    }
    feed(digest, "]}");
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const ridl_type *const *)a)->name, (*(const ridl_type *const *)b)->name);
}

const char *hash_message(schema_store *store, const ridl_type *type)
{
    const ridl_type **used = schema_closure(&type, 1);
    if (!used)
        arena_give_up(&store->memory);
    size_t count = 0;
    while (used[count])
        count++;
    qsort(used, count, sizeof(const ridl_type *), by_name);

    struct sha256_ctx digest;
    sha256_init(&digest);
    feed(&digest, "{\"type_description\": ");
    feed_type(&digest, type);
    feed(&digest, ", \"referenced_type_descriptions\": [");
    for (size_t i = 0; i < count; i++) {
        feed(&digest, i ? ", " : "");
        feed_type(&digest, used[i]);
    }
    feed(&digest, "]}");
    free(used);

    uint8_t sum[SHA256_DIGEST_SIZE];
    char hex[BASE16_ENCODE_LENGTH(sizeof sum) + 1] = "";
    sha256_digest(&digest, sizeof sum, sum);
    base16_encode_update(hex, sizeof sum, sum);
    return arena_printf(&store->memory, "RIHS01_%s", hex);
}
