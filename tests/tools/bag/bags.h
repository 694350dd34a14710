/* Bags whose every message follows from its number. A failure fails the test. */
#ifndef RIDL_TESTS_TOOLS_BAG_BAGS_H
#define RIDL_TESTS_TOOLS_BAG_BAGS_H

#include "tests/tools/tool.h"
#include "tools/bag/reader.h"
#include "tools/bag/writer.h"

#include <stdatomic.h>

#define WRITING(...) (&(bag_writer_options){__VA_ARGS__})
#define assert_bag_ok(call) check_bag(call, RIDL_OK, "", __FILE__, __LINE__)
#define assert_bag_status(call, status, words) check_bag(call, status, words, __FILE__, __LINE__)
void check_bag(ridl_status actual, ridl_status expected, const char *words, const char *file,
               int line);

/* While this is true, every write to a bag of this process hangs. */
extern atomic_bool disk_is_stalled;
extern atomic_bool disk_used_io_uring;

enum {
    NUMBERED_CHANNELS = 3,
    NUMBERED_HISTORY = 2 /* of the first, "/c0" */
};

bag_writer *create_numbered(const char *folder, const bag_writer_options *options);

/* On channel `number` % 3, with the sequence `number` + 1. */
ridl_status write_numbered(bag_writer *writer, uint32_t number, int64_t time, size_t size);

/* Checks the channel and the data. */
uint32_t number_of(const bag_message *message);

/* Messages 0 to `count` - 1, each at the time of its number, with a chunk for each `per_chunk`. */
void make_numbered(const char *folder, const bag_writer_options *options, uint32_t count,
                   uint32_t per_chunk);

/* The bag is whole, and has exactly these. */
void check_numbered(const char *path, uint32_t count);

void finish_writing(bag_writer *writer);
bag_reader *open_reader(const char *path);

/* NULL at the end. */
const bag_message *next_message(bag_reader *reader);

const bag_channel *channel_named(const bag_reader *reader, const char *topic);

void need_python(void);

/* Links the corpus's bags as ./corpus. */
void need_corpus(void);

#endif
