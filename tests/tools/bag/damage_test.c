#include "tests/tools/bag/bags.h"
#include "tools/bag/mcap.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

TOOL_SUITE(damage);

enum {
    PER_CHUNK = 4,
    CHUNKS = 3,
    MESSAGES = PER_CHUNK * CHUNKS
};

static uint8_t bytes[8192];
static size_t size, chunk_starts[CHUNKS], chunk_ends[CHUNKS];

static void make_small_bag(bag_compression compression)
{
    assert_shell(0, "rm -rf bag");
    make_numbered("bag", WRITING(.compression = compression), MESSAGES, PER_CHUNK);
    FILE *file = fopen("bag/bag_0.mcap", "re");
    size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    struct slice records = {bytes + MCAP_MAGIC_SIZE, size - 2 * MCAP_MAGIC_SIZE, false}, content;
    size_t chunks = 0;
    while (records.size > 0) {
        size_t start = (size_t)(records.data - bytes);
        if (take_record(&records, &content) == MCAP_CHUNK && chunks < CHUNKS) {
            chunk_starts[chunks] = start;
            chunk_ends[chunks++] = (size_t)(records.data - bytes);
        }
    }
    assert_true(chunks == CHUNKS && !records.overrun);
}

static void save(size_t length)
{
    int fd = open("spoilt.mcap", O_WRONLY | O_CREAT, 0600);
    assert_true(write(fd, bytes, length) == (ssize_t)length && ftruncate(fd, (off_t)length) == 0);
    close(fd);
}

/* Gives a bit for each message that can be read, and counts the reports of damage. */
static unsigned read_spoilt(size_t *reports)
{
    bag_reader *reader;
    unsigned found = 0;
    if ((*reports = bag_open("spoilt.mcap", &reader) != RIDL_OK))
        return 0;
    for (;;) {
        const bag_message *message;
        ridl_status status = bag_next(reader, &message);
        if (status != RIDL_OK) {
            assert_bag_status(status, RIDL_INVALID, "spoilt.mcap is damaged at offset ");
            ++*reports;
        } else if (!message) {
            break;
        } else if (message->channel < NUMBERED_CHANNELS) {
            uint32_t number;
            memcpy(&number, (const char *)message->data + 4, sizeof number);
            assert_true(number < MESSAGES && message->time == number);
            found |= 1U << number;
        }
    }
    bag_close(reader);
    return found;
}

Test(damage, a_bag_cut_at_any_byte_keeps_every_complete_chunk)
{
    for (bag_compression kind = BAG_PLAIN; kind <= BAG_LZ4; kind++) {
        make_small_bag(kind);
        for (size_t length = 0, whole = 0, reports; length <= size; length++) {
            whole += whole < CHUNKS && length == chunk_ends[whole];
            save(length);
            assert_equal(read_spoilt(&reports), (1U << whole * PER_CHUNK) - 1);
            assert_equal(reports, length < size);
        }
    }
}

Test(damage, one_wrong_byte_costs_its_own_chunk_at_most_and_never_silently)
{
    make_small_bag(BAG_ZSTD);
    for (size_t at = MCAP_MAGIC_SIZE, reports; at < size; at++) {
        unsigned all = (1U << MESSAGES) - 1, may_lack = 0;
        for (size_t i = 0; i < CHUNKS; i++)
            if (at >= chunk_starts[i] && at < chunk_ends[i])
                may_lack = ((1U << PER_CHUNK) - 1) << i * PER_CHUNK;
        bytes[at] ^= 0x55;
        save(size);
        bytes[at] ^= 0x55;
        unsigned found = read_spoilt(&reports);
        cr_assert((found | may_lack) == all && (found == all || reports), "byte %zu: %x", at,
                  found);
    }
}

Test(damage, recover_skips_a_false_length_and_a_cut_and_names_their_offsets)
{
    make_small_bag(BAG_LZ4);
    memset(bytes + chunk_starts[0] + 1, 0x7f, 8);
    save(chunk_ends[2] - 1);
    char offset[64];
    snprintf(offset, sizeof offset, "damaged at offset %zu:", chunk_starts[0]);
    assert_contains(assert_shell(1, "ridl bag info spoilt.mcap"), offset);
    assert_contains(assert_shell(1, "ridl bag cat spoilt.mcap"), offset);
    assert_contains(assert_shell(0, "ridl bag recover spoilt.mcap"), offset);
    bag_reader *reader = open_reader("spoilt_recovered");
    for (uint32_t i = PER_CHUNK; i < 2 * PER_CHUNK; i++)
        assert_equal(number_of(next_message(reader)), i);
    assert_true(!next_message(reader));
    assert_same_text(bag_summary_of(reader)->compression, "lz4");
    bag_close(reader);
    assert_contains(assert_shell(1, "ridl bag recover spoilt.mcap"), "never overwritten");
}

Test(damage, a_missing_file_or_faulty_metadata_is_reported_and_the_rest_is_read)
{
    make_numbered("bag", WRITING(.max_duration = 10), 30, 5);
    assert_contains(assert_shell(1, "rm bag/bag_1.mcap && ridl bag info bag"),
                    "bag_1.mcap: No such");
    assert_same_text(assert_shell(0, "ridl bag cat --json bag 2>/dev/null | wc -l"), "20\n");
    assert_contains(
        assert_shell(1, "printf 'a: b\\n c: [' >bag/metadata.yaml && ridl bag info bag"),
        "metadata.yaml is damaged at line 2");
    assert_same_text(assert_shell(0, "ridl bag cat --json bag 2>/dev/null | wc -l"), "20\n");
}

Test(damage, a_later_format_is_refused)
{
    make_small_bag(BAG_PLAIN);
    static const char pair[] = "ridl.format\1\0\0\0001";
    uint8_t *at = memmem(bytes, size, pair, sizeof pair - 1);
    at[sizeof pair - 2] = '2';
    save(chunk_ends[0]);
    assert_contains(assert_shell(1, "ridl bag info spoilt.mcap"),
                    "a later ridl wrote it, in format 2");
}
