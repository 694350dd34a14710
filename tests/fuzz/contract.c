/* The input is a .ridl file, which may use the catalog. Its length picks a strict or lenient store.
 */
#include "tests/fuzz/descriptors.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    schema_store *store = schema_create(size % 2);
    require(schema_add_catalog(store, CATALOG));
    schema_add_contract(store, "input.ridl", (const char *)data, size);
    check_store(store);
    schema_destroy(store);
    return 0;
}
