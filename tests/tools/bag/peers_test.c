/* Our bags in other people's readers, and theirs in ours. */
#include "tests/runtime/contracts/exchange.h"
#include "tests/runtime/contracts/random.h"
#include "tests/tools/bag/bags.h"

#include <glob.h>
#include <unistd.h>

#define PYTHON(script) "'" TEST_PYTHON "' -B '" TEST_FOLDER "/" script "' "
#define NODE_MODULES TEST_SOURCE_DIR "/build/npm/node_modules"
#ifdef __SANITIZE_ADDRESS__
#define MEMORY_CAP "ASAN_OPTIONS=hard_rss_limit_mb=1024 "
#else
#define MEMORY_CAP "ulimit -v 1048576; "
#endif

TOOL_SUITE(peers);

/* Decodes each payload by the contract in the bag, as a player would. */
static void check_exchanged(bag_reader *reader, size_t index)
{
    const bag_channel *channel = &bag_summary_of(reader)->channels[index];
    struct recipe recipe = {.role = channel->role};
    ridl_codec *codec;
    ridl_heap_message heap = {0};
    assert_bag_ok(bag_contract(reader, index, &recipe.contract));
    assert_same_text(channel->node, "provider");
    assert_ok(ridl_codec_open(recipe.contract->types[recipe.role], &codec));
    bag_seek(reader, 0);
    ridl_call first = 0, call;
    for (const bag_message *message; (message = next_message(reader));) {
        if (message->channel != index)
            continue;
        recipe.seed++;
        assert_ok(
            ridl_cdr_decode_heap(codec, message->data, bag_payload_size(reader, message), &heap));
        random_check(recipe, heap.message);
        if (bag_call_event(reader, message, &(ridl_event){0}, &call) == RIDL_OK) {
            first = first ? first : call;
            assert_equal(call, first + recipe.seed - 1);
        }
    }
    assert_equal(recipe.seed, EXCHANGE_ROUNDS);
    ridl_free(heap.message);
    ridl_codec_close(codec);
}

/* The recorder has no RIDL_PATH, so the definitions can only be the providers'. */
static void record_exchange(const char *options, const char *folder, const char *path)
{
    struct tool *tool = tool_start("ridl record -o bag --calls %s", options);
    tool_await(tool, "writing bag");
    setenv("RIDL_PATH", path, 1);
    size_t contracts = exchange_all(folder), checked = 0;
    assert_contains(tool_interrupt(tool, 0), "; 0 lost");
    bag_reader *reader = open_reader("bag");
    const bag_summary *bag = bag_summary_of(reader);
    for (size_t i = 0; i < bag->channel_count; i++)
        if (bag->channels[i].role != RIDL_ROLE_COUNT && bag->channels[i].message_count) {
            check_exchanged(reader, i);
            checked++;
        }
    assert_true(checked > contracts);
    bag_close(reader);
}

static void check_in_peers(void)
{
    need_python();
    assert_shell(0, PYTHON("compare.py") "--ours bag");
    if (access(NODE_MODULES, F_OK) != 0)
        cr_skip_test("there is no build/npm: run tools/dev test");
    assert_shell(0, "NODE_PATH='" NODE_MODULES "' node '" TEST_FOLDER "/schemas.js' schemas.json");
}

Test(peers, read_our_recording_of_the_whole_catalog)
{
    record_exchange("--compression zstd --max-size 256K", TEST_SOURCE_DIR "/ridlc/catalog", "");
    check_in_peers();
}

Test(peers, read_our_recording_of_every_shape_of_contract)
{
    if (access(INTERFACE_FILES, F_OK) != 0)
        cr_skip_test("ros2-test-interface-files is not installed");
    record_exchange("--compression lz4", TEST_SOURCE_DIR "/tests/runtime/contracts",
                    TEST_SOURCE_DIR "/tests/runtime/contracts:" INTERFACE_FILES);
    check_in_peers();
}

Test(peers, every_bag_of_the_corpus_has_the_values_that_rosbags_gives)
{
    need_corpus();
    need_python();
    assert_contains(assert_shell(0, PYTHON("compare.py") "corpus/*"),
                    "9 bags: 6301 messages agree, and both refuse 10");
}

Test(peers, every_style_of_bag_is_read)
{
    need_python();
    assert_shell(
        0, PYTHON("foreign.py") "styles && ridl bag cat --json 'styles/rosbags mcap' >expected");
    glob_t styles;
    assert_equal(glob("styles/*", 0, NULL, &styles), 0);
    assert_equal(styles.gl_pathc, 19);
    for (char **path = styles.gl_pathv; *path; path++) {
        check_numbered(*path, 300);
        assert_shell(0, "ridl bag cat --json '%s' | cmp - expected", *path);
        bag_reader *reader = open_reader(*path);
        bag_select(reader, 0, false);
        bag_seek(reader, 150);
        assert_equal(number_of(next_message(reader)), 151);
        bag_seek_between(reader, 151, 151);
        assert_equal(number_of(next_message(reader)), 151);
        assert_true(!next_message(reader));
        bag_close(reader);
    }
    globfree(&styles);
    assert_shell(
        0, "ridl bag recover -o copy styles/*sqlite3*message* && " PYTHON("compare.py") "copy");
    assert_contains(assert_shell(0, "head -c 20000 'styles/rosbags sqlite3'/*.db3 >cut.db3 && "
                                    "ridl bag recover cut.db3"),
                    "damaged at offset 20000: the file is cut short");
}

Test(peers, false_lengths_and_bombs_are_refused_within_a_gibibyte)
{
    static const char *const cases[][2] = {
        {"zstd-bomb.mcap", "limit is 256 MiB"},
        {"zstd-lie.mcap", "zstd cannot expand it to 1000 bytes"},
        {"lz4-bomb.mcap", "limit is 256 MiB"},
        {"lz4-lie.mcap", "lz4 cannot expand it to 1000 bytes"},
        {"message-bomb.mcap", "cannot expand it to 268435456 bytes"},
        {"file-bomb.mcap.zstd", "expands more than 1000 times"},
        {"overlap.mcap", "so far out of order"},
        {"record-length.mcap", "offset 8: the file is cut short, or this record's length is false"},
        {"sparse.mcap", "offset 8: a record cannot be 2147483648 bytes long"},
        {"sequence-length.mcap", "cannot decode /c0"},
        {"endless-view.db3", "is damaged, or no bag"},
        {"nested", "nested more than 16 deep"}};
    need_python();
    assert_shell(0, PYTHON("foreign.py") "hostile");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_contains(assert_shell(1, MEMORY_CAP "ridl bag cat hostile/%s", cases[i][0]),
                        cases[i][1]);
    assert_contains(assert_shell(1, "ridl play hostile/times"), "292 years");
    assert_contains(assert_shell(1, "ridl bag recover hostile/times"), "before 1970");
}
