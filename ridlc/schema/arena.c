#include "ridlc/schema/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define uthash_malloc(size) arena_alloc(memory, size)
#define uthash_free(pointer, size) ((void)0)
#define uthash_fatal(reason) arena_give_up(memory)
#include <uthash.h>

union arena_block {
    union arena_block *next;
    max_align_t alignment;
};

typedef struct hashed_entry {
    dict entry;
    UT_hash_handle hh;
} hashed_entry;

void arena_give_up(arena *memory)
{
    memory->exhausted = true;
    longjmp(memory->escape, 1);
}

void *arena_alloc(arena *memory, size_t size)
{
    union arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        arena_give_up(memory);
    block->next = memory->blocks;
    memory->blocks = block;
    return block + 1;
}

void arena_free(arena *memory)
{
    while (memory->blocks) {
        union arena_block *block = memory->blocks;
        memory->blocks = block->next;
        free(block);
    }
}

char *arena_copy(arena *memory, const char *text, size_t length)
{
    return memcpy(arena_alloc(memory, length + 1), text, length);
}

char *arena_printf(arena *memory, const char *format, ...)
{
    strbuf buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(memory, &buffer, format, arguments);
    va_end(arguments);
    return buffer.data;
}

void *arena_grow(arena *memory, void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return arena_alloc(memory, item_size);
    bool full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (!full)
        return items;
    return memcpy(arena_alloc(memory, 2 * count * item_size), items, count * item_size);
}

/* Lengthens the string, and gives the new part. */
static char *extend(arena *memory, strbuf *buffer, size_t length)
{
    size_t used = buffer->length;
    if (used + length >= buffer->capacity) {
        size_t capacity = 2 * used + length + 1;
        char *data = arena_alloc(memory, capacity);
        buffer->data = memcpy(data, strbuf_text(buffer), used);
        buffer->capacity = capacity;
    }
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
    return buffer->data + used;
}

void strbuf_add(arena *memory, strbuf *buffer, const char *text, size_t length)
{
    memcpy(extend(memory, buffer, length), text, length);
}

void strbuf_vprintf(arena *memory, strbuf *buffer, const char *format, va_list arguments)
{
    char small[256];
    va_list first;
    va_copy(first, arguments);
    int printed = vsnprintf(small, sizeof small, format, first);
    va_end(first);
    if (printed < 0)
        arena_give_up(memory);
    size_t length = (size_t)printed;
    if (length < sizeof small)
        strbuf_add(memory, buffer, small, length);
    else
        vsnprintf(extend(memory, buffer, length), length + 1, format, arguments);
}

void strbuf_printf(arena *memory, strbuf *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strbuf_vprintf(memory, buffer, format, arguments);
    va_end(arguments);
}

const char *strbuf_text(const strbuf *buffer)
{
    return buffer->data ? buffer->data : "";
}

void dict_put(arena *memory, dict **table, const char *key, void *value)
{
    hashed_entry *head = (hashed_entry *)*table;
    hashed_entry *added = arena_alloc(memory, sizeof *added);
    added->entry = (dict){key, value};
    HASH_ADD_KEYPTR(hh, head, key, (unsigned)strlen(key), added);
    *table = &head->entry;
}

bool dict_mark(arena *memory, dict **table, const char *key)
{
    if (dict_find(*table, key))
        return false;
    dict_put(memory, table, key, NULL);
    return true;
}

const dict *dict_find(const dict *table, const char *key)
{
    const hashed_entry *head = (const hashed_entry *)table, *found;
    HASH_FIND(hh, head, key, (unsigned)strlen(key), found);
    return (const dict *)found;
}

void *dict_get(const dict *table, const char *key)
{
    const dict *found = dict_find(table, key);
    return found ? found->value : NULL;
}

const dict *dict_next(const dict *entry)
{
    return ((const hashed_entry *)entry)->hh.next;
}
