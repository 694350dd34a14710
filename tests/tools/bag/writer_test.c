#include "tests/support/container.h"
#include "tests/tools/bag/bags.h"
#include "tools/bag/disk.h"

#include <stdio.h>
#include <sys/stat.h>

TOOL_SUITE(writer);

Test(writer, each_compression_reads_back_through_io_uring)
{
    uint64_t sizes[3];
    for (bag_compression kind = BAG_PLAIN; kind <= BAG_LZ4; kind++) {
        const char *name = bag_compression_names[kind];
        make_numbered(name, WRITING(.compression = kind), 40000, UINT32_MAX);
        check_numbered(name, 40000);
        bag_reader *reader = open_reader(name);
        assert_same_text(bag_summary_of(reader)->compression, name);
        assert_equal(bag_summary_of(reader)->format_version, 1);
        sizes[kind] = bag_summary_of(reader)->size;
        bag_close(reader);
    }
    assert_true(sizes[BAG_ZSTD] < sizes[BAG_PLAIN] / 2 && sizes[BAG_LZ4] < sizes[BAG_PLAIN]);
    struct io_uring *ring = disk_open();
    assert_equal(disk_used_io_uring, ring != NULL);
    disk_close(ring);
}

Test(writer, works_where_io_uring_is_denied)
{
    const char *calls[] = {"io_uring_enter", "io_uring_setup"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        deny_system_call(calls[i]);
        make_numbered(calls[i], NULL, 100, 10);
        check_numbered(calls[i], 100);
    }
    assert_true(!disk_used_io_uring);
}

Test(writer, an_empty_bag_is_whole)
{
    make_numbered("a folder/", NULL, 0, 1);
    check_numbered("a folder/a folder_0.mcap", 0);
}

Test(writer, a_folder_may_have_any_name)
{
    const char *names[] = {"- a: \"b\" #录\n", "caf\xe9"};
    for (size_t i = 0; i < COUNT(names); i++) {
        make_numbered(names[i], NULL, 5, 5);
        check_numbered(names[i], 5);
    }
}

/* Gives the number of files. Each starts with the history that the ones before have left. */
static size_t check_files_alone(const char *folder, uint32_t count, off_t largest)
{
    size_t files = 0;
    for (uint32_t next = 0; next < count; files++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s_%zu.mcap", folder, folder, files);
        struct stat about;
        assert_true(stat(path, &about) == 0 && about.st_size <= largest);
        bag_reader *reader = open_reader(path);
        uint32_t newest = (next - 1) / NUMBERED_CHANNELS * NUMBERED_CHANNELS;
        for (uint32_t age = next ? NUMBERED_HISTORY : 0; age-- > 0;) {
            const bag_message *message = next_message(reader);
            assert_equal(number_of(message), newest - age * NUMBERED_CHANNELS);
            assert_equal(message->time, next);
        }
        for (const bag_message *message; (message = next_message(reader));)
            assert_equal(number_of(message), next++);
        bag_close(reader);
    }
    return files;
}

Test(writer, each_split_file_has_the_history_and_the_whole_bag_has_it_once)
{
    make_numbered("time", WRITING(.max_duration = 100, .compression = BAG_ZSTD), 1000, 30);
    assert_equal(check_files_alone("time", 1000, 64 * KIB), 10);
    check_numbered("time", 1000);
    make_numbered("size", WRITING(.max_size = 64 * KIB), 5000, UINT32_MAX);
    size_t files = check_files_alone("size", 5000, 64 * KIB);
    assert_true(files >= 8 && files <= 10); /* of 510 kB in all */
    check_numbered("size", 5000);
    assert_shell(0, "rm time/metadata.yaml");
    check_numbered("time", 1000);
}

Test(writer, a_stalled_disk_uses_the_budget_and_no_more)
{
    bag_writer *writer = create_numbered("bag", WRITING(.memory = 4 * MIB));
    disk_is_stalled = true;
    uint32_t count = 0;
    for (; bag_wait(writer, 0) == RIDL_OK; count++)
        assert_bag_ok(write_numbered(writer, count, count, MIB));
    assert_equal(count, 5);
    assert_bag_status(bag_wait(writer, RIDL_MS(1)), RIDL_FULL, "memory budget");
    disk_is_stalled = false;
    assert_bag_ok(bag_wait(writer, PATIENCE));
    finish_writing(writer);
    check_numbered("bag", count);
}

static void fill_the_disk(void)
{
    assert_shell(0, "head -c 56M /dev/zero >/dev/shm/filler");
    /* The disk fills at another point of a chunk, and of a split, each time. */
    for (size_t round = 0; round < 12; round++) {
        bag_writer *writer = create_numbered(
            "/dev/shm/bag",
            WRITING(.memory = MIB, .max_size = round % 2 ? 510 * KIB + round * 300 : 0));
        uint32_t count = 0;
        ridl_status status;
        while ((status = write_numbered(writer, count, count, 1000 + 997 * round)) == RIDL_OK)
            count++;
        assert_bag_status(status, RIDL_SYSTEM, "No space left on device");
        bag_totals totals;
        assert_bag_status(bag_finish(writer, &totals), RIDL_SYSTEM, "No space left on device");
        assert_true(totals.size > 6 * MIB);
        assert_equal(totals.message_count + totals.lost, count);
        check_numbered("/dev/shm/bag", (uint32_t)totals.message_count);
        bag_free(writer);
        assert_shell(0, "test -s /dev/shm/bag/metadata.yaml && rm -r /dev/shm/bag");
    }
}

Test(writer, a_full_disk_leaves_a_whole_bag_and_counts_the_rest_as_lost)
{
    container_run(fill_the_disk, 0);
}
