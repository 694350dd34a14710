#include "tests/runtime/cdr/workbench.h"

struct workbench bench;

static void put_away(void)
{
    if (bench.publisher)
        ridl_close(bench.publisher);
    ridl_codec_close(bench.codec);
    ridl_contract_free(bench.contract);
    bench = (struct workbench){.heap = bench.heap};
}

void use_type(const ridl_type *type)
{
    put_away();
    const ridl_type *types[RIDL_ROLE_COUNT] = {[RIDL_ROLE_OUTPUT] = type};
    assert_ok(ridl_contract_make("cdr/stream", RIDL_OUTPUT_STREAM, types, &bench.contract));
    bench.type = bench.contract->types[RIDL_ROLE_OUTPUT];
    assert_contains(bench.type->hash, type->hash);
    ridl_type_free(type);
    assert_ok(ridl_codec_open(bench.type, &bench.codec));
}

void use_definition(const char *text)
{
    const ridl_type *type;
    assert_ok(ridl_type_parse("p/T", text, strlen(text), &type));
    use_type(type);
}

void workbench_close(void)
{
    put_away();
    ridl_free(bench.heap.message);
    fixture_close();
}

void *loan(size_t room)
{
    static ridl_node *node;
    node = node ? node : open_node("codec");
    if (!bench.publisher)
        assert_ok(ridl_provide_publisher(node, bench.contract, NULL, &bench.publisher));
    void *message;
    assert_ok(ridl_loan(bench.publisher, room, &message));
    return message;
}

struct bytes encoded(const void *message)
{
    static struct bytes last;
    size_t size;
    assert_ok(ridl_cdr_size(bench.codec, message, &size));
    free(last.data);
    last.data = memset(malloc(size), 0xee, size);
    assert_ok(ridl_cdr_encode(bench.codec, message, last.data, size, &last.size));
    assert_equal(last.size, size);
    return last;
}

ridl_status decode(struct bytes payload)
{
    return ridl_cdr_decode_heap(bench.codec, payload.data, payload.size, &bench.heap);
}
