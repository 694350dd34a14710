/* Seeded random messages of every type in the catalog and in the tests. */
#include "tests/runtime/cdr/workbench.h"
#include "tests/runtime/contracts/random.h"
#include "tests/support/shell.h"

#include <unistd.h>

#define INTERFACE_FILES "/usr/share/test_interface_files"
#define OUR_TYPES TEST_SOURCE_DIR "/tests/ridlc/samples:" TEST_SOURCE_DIR "/tests/runtime/message"

enum {
    SEEDS = 6
};

CDR_SUITE(types);

static struct recipe recipe_of(unsigned seed)
{
    return (struct recipe){bench.contract, RIDL_ROLE_OUTPUT, seed};
}

static void *random_loan(unsigned seed)
{
    void *message = loan(random_room(recipe_of(seed)));
    random_fill(recipe_of(seed), message);
    return message;
}

/* Makes each message, and each part of a service or action, the workbench's type in turn. */
static void for_each_type(void (*visit)(void))
{
    if (access(INTERFACE_FILES, F_OK) != 0)
        cr_skip_test("ros2-test-interface-files is not installed");
    setenv("RIDL_PATH", OUR_TYPES ":" INTERFACE_FILES, 1);
    char *names = strdup(
        assert_shell(0, "IFS=:; find $RIDL_PATH '" TEST_SOURCE_DIR "/ridlc/catalog' -type f | "
                        "grep -oE '[^/]+/(msg|srv|action)/[^/]+$' | sed -E 's/[.]msg$//; "
                        "s/(.*)[.]srv$/\\1_Request\\n\\1_Response/; "
                        "s/(.*)[.]action$/\\1_Goal\\n\\1_Result\\n\\1_Feedback/'"));
    size_t count = 0;
    for (char *rest = names, *name; *(name = strsep(&rest, "\n")); count++) {
        const ridl_type *type;
        assert_ok(ridl_type_load(name, &type));
        use_type(type);
        visit();
    }
    assert_true(count > 140);
    free(names);
}

static void go_round(void)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        void *message = random_loan(seed);
        struct bytes payload = encoded(message);
        assert_ok(ridl_discard(bench.publisher, message));
        assert_ok(decode(payload));
        random_check(recipe_of(seed), bench.heap.message);

        size_t room;
        assert_ok(ridl_cdr_room(bench.codec, payload.data, payload.size, &room));
        message = loan(room);
        assert_ok(ridl_cdr_decode(bench.codec, payload.data, payload.size, message));
        random_check(recipe_of(seed), message);
        assert_ok(ridl_publish(bench.publisher, message));

        for (size_t cut = 1; cut <= payload.size; cut += 1 + cut / 8)
            assert_equal(decode((struct bytes){payload.data, payload.size - cut}), RIDL_INVALID);
    }
}

Test(types, every_type_goes_round_and_is_refused_when_cut_short)
{
    for_each_type(go_round);
}

static FILE *exchange;

static void put_blob(const void *bytes, size_t size)
{
    fwrite(&(uint32_t){(uint32_t)size}, sizeof(uint32_t), 1, exchange);
    fwrite(bytes, 1, size, exchange);
}

/* Field by field as rosbags_encode.py reads them: counts, numbers and texts. */
static void put_values(const void *message, const ridl_type *type, const char *bytes)
{
    for (const ridl_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        const char *item = bytes + field->offset;
        uint32_t count = field->shape == RIDL_SHAPE_ARRAY ? field->length : 1;
        if (field->shape == RIDL_SHAPE_SEQUENCE) {
            count = ((const ridl_str *)(const void *)item)->count;
            item = ridl_untyped_items(message, item);
            put_blob(&count, sizeof count);
        }
        for (; count > 0; count--, item += field->item_size) {
            const ridl_str *text = (const void *)item;
            if (field->type)
                put_values(message, field->type, item);
            else if (field->item == RIDL_ITEM_STRING)
                put_blob(ridl_string(message, text), text->count);
            else
                put_blob(item, field->item_size);
        }
    }
}

static bool has_wstring(const ridl_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        if (type->fields[i].item == RIDL_ITEM_WSTRING ||
            (type->fields[i].type && has_wstring(type->fields[i].type)))
            return true;
    return false;
}

/* rosbags has no wstring. */
static void put_case(void)
{
    if (has_wstring(bench.type))
        return;
    char *definition = ridl_type_bag_definition(bench.type);
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        void *message = random_loan(seed);
        put_blob(bench.type->name, strlen(bench.type->name));
        put_blob(definition, strlen(definition));
        put_values(message, bench.type, message);
        assert_ok(ridl_discard(bench.publisher, message));
    }
    free(definition);
}

static struct bytes take_blob(void)
{
    static unsigned char data[1 << 20];
    uint32_t size;
    assert_true(fread(&size, sizeof size, 1, exchange) == 1 && size <= sizeof data &&
                fread(data, 1, size, exchange) == size);
    return (struct bytes){data, size};
}

static void check_case(void)
{
    for (unsigned seed = 0; seed < SEEDS && !has_wstring(bench.type); seed++) {
        void *message = random_loan(seed);
        struct bytes ours = encoded(message), theirs = take_blob();
        if (ours.size != theirs.size || memcmp(ours.data, theirs.data, ours.size) != 0)
            cr_assert_fail("%s differs with seed %u", bench.type->name, seed);
        assert_ok(ridl_discard(bench.publisher, message));
        struct bytes big_endian = take_blob();
        assert_equal(big_endian.data[1], 0);
        assert_ok(decode(big_endian));
        random_check(recipe_of(seed), bench.heap.message);
    }
}

Test(types, every_type_has_the_bytes_that_rosbags_gives_it)
{
    if (access(TEST_PYTHON, X_OK) != 0)
        cr_skip_test("there is no build/venv: run tools/dev test");
    assert_equal(chdir(test_domain_folder()), 0);
    exchange = fopen("values", "we");
    for_each_type(put_case);
    assert_equal(fclose(exchange), 0);
    assert_shell(0, "'" TEST_PYTHON "' -B '" TEST_SOURCE_DIR
                    "/tests/runtime/cdr/rosbags_encode.py' <values >payloads");
    exchange = fopen("payloads", "re");
    for_each_type(check_case);
    assert_equal(fgetc(exchange), EOF);
    fclose(exchange);
}
