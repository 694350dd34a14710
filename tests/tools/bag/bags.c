#include "tests/tools/bag/bags.h"

#include "tools/bag/disk.h"

#include <stdio.h>
#include <unistd.h>

atomic_bool disk_is_stalled, disk_used_io_uring;

__typeof__(disk_write) __real_disk_write, __wrap_disk_write;

bool __wrap_disk_write(struct io_uring *ring, int fd, uint64_t offset, struct iovec *parts,
                       int count)
{
    while (disk_is_stalled)
        usleep(1000);
    if (ring)
        disk_used_io_uring = true;
    return __real_disk_write(ring, fd, offset, parts, count);
}

void check_bag(ridl_status actual, ridl_status expected, const char *words, const char *file,
               int line)
{
    if (actual != expected || !strstr(bag_last_error(), words))
        check_fail(file, line, "%s, \"%s\"; expected %s, \"%s\"", ridl_status_name(actual),
                   bag_last_error(), ridl_status_name(expected), words);
}

bag_writer *create_numbered(const char *folder, const bag_writer_options *options)
{
    bag_writer *writer;
    assert_bag_ok(bag_create(folder, options, &writer));
    for (uint32_t i = 0, index; i < NUMBERED_CHANNELS; i++) {
        bag_channel channel = {.topic = (char[]){'/', 'c', (char)('0' + i), '\0'},
                               .type_name = "t/msg/Numbered",
                               .message_encoding = "cdr",
                               .definition_encoding = "ros2msg",
                               .definition = "uint32 number\nuint8[] data\n",
                               .contract_id = i ? NULL : "t/c0",
                               .history = i ? 0 : NUMBERED_HISTORY};
        assert_bag_ok(bag_add_channel(writer, &channel, &index));
        assert_equal(index, i);
    }
    return writer;
}

ridl_status write_numbered(bag_writer *writer, uint32_t number, int64_t time, size_t size)
{
    uint32_t head[] = {0x100, number, (uint32_t)size};
    bag_message message = {number % NUMBERED_CHANNELS, number + 1, time, time, NULL,
                           sizeof head + size};
    void *data;
    ridl_status status = bag_wait(writer, RIDL_FOREVER);
    if (status == RIDL_OK && (status = bag_append(writer, &message, &data)) == RIDL_OK)
        memset((char *)memcpy(data, head, sizeof head) + sizeof head, (uint8_t)number, size);
    return status;
}

uint32_t number_of(const bag_message *message)
{
    uint32_t head[3];
    assert_true(message && message->size >= sizeof head);
    memcpy(head, message->data, sizeof head);
    assert_equal(message->size, sizeof head + head[2]);
    assert_equal(message->channel, head[1] % NUMBERED_CHANNELS);
    assert_true(
        all_bytes_are((const char *)message->data + sizeof head, head[2], (uint8_t)head[1]));
    return head[1];
}

void finish_writing(bag_writer *writer)
{
    assert_bag_ok(bag_finish(writer, &(bag_totals){0}));
    bag_free(writer);
}

void make_numbered(const char *folder, const bag_writer_options *options, uint32_t count,
                   uint32_t per_chunk)
{
    bag_writer *writer = create_numbered(folder, options);
    for (uint32_t i = 0; i < count; i++) {
        assert_bag_ok(write_numbered(writer, i, i, 40 + i % 7));
        if ((i + 1) % per_chunk == 0)
            bag_flush(writer);
    }
    finish_writing(writer);
}

bag_reader *open_reader(const char *path)
{
    bag_reader *reader;
    assert_bag_ok(bag_open(path, &reader));
    return reader;
}

const bag_message *next_message(bag_reader *reader)
{
    const bag_message *message;
    assert_bag_ok(bag_next(reader, &message));
    return message;
}

void check_numbered(const char *path, uint32_t count)
{
    bag_reader *reader = open_reader(path);
    for (uint32_t i = 0; i < count; i++)
        assert_equal(number_of(next_message(reader)), i);
    assert_true(!next_message(reader));
    assert_equal(bag_summary_of(reader)->message_count, count);
    bag_close(reader);
}

const bag_channel *channel_named(const bag_reader *reader, const char *topic)
{
    const bag_summary *bag = bag_summary_of(reader);
    for (size_t i = 0; i < bag->channel_count; i++)
        if (strcmp(bag->channels[i].topic, topic) == 0)
            return &bag->channels[i];
    check_fail(__FILE__, __LINE__, "the bag has no topic %s", topic);
}

void need_python(void)
{
    if (access(TEST_PYTHON, X_OK) != 0)
        cr_skip_test("there is no build/venv: run tools/dev test");
}

void need_corpus(void)
{
    const char *corpus = getenv("RIDL_CORPUS");
    if (!corpus || !*corpus)
        cr_skip_test("there is no corpus: RIDL_CORPUS is not set");
    assert_shell(0, "ln -s \"$RIDL_CORPUS/bags\" corpus");
}
