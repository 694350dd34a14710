#include "ridlc/schema/closure.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct closure {
    const ridl_type **types;
    size_t count;
    size_t capacity;
    void *seen;
} closure;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const ridl_type *)a)->name, ((const ridl_type *)b)->name);
}

static void keep(void *type)
{
    (void)type;
}

static bool append(closure *self, const ridl_type *type)
{
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 8;
        void *grown = reallocarray(self->types, self->capacity, sizeof(const ridl_type *));
        if (!grown)
            return false;
        self->types = grown;
    }
    self->types[self->count++] = type;
    return true;
}

static bool visit(closure *self, const ridl_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const ridl_type *used = type->fields[i].type;
        if (!used || tfind(used, &self->seen, by_name))
            continue;
        if (!tsearch(used, &self->seen, by_name) || !append(self, used) || !visit(self, used))
            return false;
    }
    return true;
}

const ridl_type **schema_closure(const ridl_type *const *types, size_t count)
{
    closure self = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < count; i++)
        whole = visit(&self, types[i]);
    tdestroy(self.seen, keep);
    if (whole && append(&self, NULL))
        return self.types;
    free(self.types);
    return NULL;
}
