/* The input is a line with the name of a type, service or action, and then its own text or its
 * complete definition in either encoding. */
#include "tests/fuzz/descriptors.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data, *line_end = memchr(text, '\n', size);
    if (!line_end)
        return 0;
    size_t length = (size_t)(line_end - text);
    char *name = strndup(text, length);
    schema_store *store = schema_create(false);
    if (schema_add_definition(store, name, line_end + 1, size - length - 1))
        require(schema_find_unit(store, name) || schema_count(store, SCHEMA_ERROR));
    check_store(store);
    schema_destroy(store);
    free(name);
    return 0;
}
