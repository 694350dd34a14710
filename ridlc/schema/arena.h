/* Memory that is freed all at once, and the strings, arrays and tables that live in it.
 *
 * Nothing here returns a failure: when memory runs out, the call jumps to `escape`, which the
 * owner has set. So code that holds anything else, such as a descriptor, must not call these. */
#ifndef RIDLC_SCHEMA_ARENA_H
#define RIDLC_SCHEMA_ARENA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct arena {
    union arena_block *blocks;
    bool exhausted;
    jmp_buf escape;
} arena;

/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(arena *memory, size_t size);
char *arena_copy(arena *memory, const char *text, size_t length);
PRINTF_LIKE(2, 3) char *arena_printf(arena *memory, const char *format, ...);
_Noreturn void arena_give_up(arena *memory);
void arena_free(arena *memory);

/* Gives an array with `count` items' contents and room for one more. `items` came from here. */
__attribute__((returns_nonnull)) void *arena_grow(arena *memory, void *items, size_t count,
                                                  size_t item_size);
#define ARENA_PUSH(memory, items, count, item)                                                     \
    ((items) = arena_grow(memory, items, count, sizeof(__typeof__(*(items)))),                     \
     (items)[(count)++] = (item))

/* A growing string. All zeros is empty, with NULL `data`. */
typedef struct strbuf {
    char *data;
    size_t length;
    size_t capacity;
} strbuf;

void strbuf_add(arena *memory, strbuf *buffer, const char *text, size_t length);
PRINTF_LIKE(3, 4) void strbuf_printf(arena *memory, strbuf *buffer, const char *format, ...);
PRINTF_LIKE(3, 0)
void strbuf_vprintf(arena *memory, strbuf *buffer, const char *format, va_list arguments);
const char *strbuf_text(const strbuf *buffer);

/* Strings to pointers, kept in the order of insertion. A NULL `dict *` is empty. */
typedef struct dict {
    const char *key;
    void *value;
} dict;

/* `key` is not copied, and is not there yet. */
void dict_put(arena *memory, dict **table, const char *key, void *value);
/* Puts `key` with no value, or gives false if it is there. */
bool dict_mark(arena *memory, dict **table, const char *key);
const dict *dict_find(const dict *table, const char *key);
void *dict_get(const dict *table, const char *key);
/* A table is also its own first entry. */
const dict *dict_next(const dict *entry);

#endif
