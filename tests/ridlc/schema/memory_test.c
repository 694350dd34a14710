/* The linker sends the library's allocations through here. */
#include "tests/ridlc/checks.h"

#include "ridlc/schema/definition.h"

#include <search.h>
#include <stdlib.h>
#include <unistd.h>

SCRATCH_SUITE(memory);

static long until_failure = -1;

static bool may_allocate(void)
{
    return until_failure < 0 || until_failure-- > 0;
}

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size)
{
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void *__real_reallocarray(void *old, size_t count, size_t size);
void *__wrap_reallocarray(void *old, size_t count, size_t size);
void *__wrap_reallocarray(void *old, size_t count, size_t size)
{
    return may_allocate() ? __real_reallocarray(old, count, size) : NULL;
}

void *__real_tsearch(const void *key, void **root, comparison_fn_t compare);
void *__wrap_tsearch(const void *key, void **root, comparison_fn_t compare);
void *__wrap_tsearch(const void *key, void **root, comparison_fn_t compare)
{
    return may_allocate() ? __real_tsearch(key, root, compare) : NULL;
}

/* Gives whether the allocation that was to fail came at all. */
static bool load_failing_at(long allocation)
{
    until_failure = allocation;
    schema_store *store = schema_create(false);
    const ridl_contract *contract = NULL;
    if (store && schema_add_path(store, "."))
        contract = schema_find_contract(store, "a/x");
    char *definition = contract ? schema_definition(contract->types[RIDL_ROLE_OUTPUT]) : NULL;
    bool failed = until_failure < 0, finished = definition;
    until_failure = -1;
    free(definition);

    cr_assert_eq(finished, !failed, "at allocation %ld", allocation);
    if (store && !contract) {
        cr_assert_str_eq(reports_of(store), "0:0: error: out of memory\n");
        cr_assert_null(schema_find_type(store, "p/msg/B"));
    }
    schema_destroy(store);
    return failed;
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

Test(memory, any_allocation_may_fail)
{
    write_file("x.ridl", "namespace a stream x @a(b=1) { output a p/msg/A[]; version 1.0; }");
    write_file("p/msg/A.msg", "# note\nB b\nwstring[] c ['x']\n");
    write_file("p/msg/B.idl", "module p { enum E { X }; struct B { E e; }; };");
    int descriptor = lowest_free_descriptor();
    long allocation = 0;
    while (load_failing_at(allocation))
        allocation++;
    cr_expect_gt(allocation, 100);
    cr_expect_eq(lowest_free_descriptor(), descriptor);
}
