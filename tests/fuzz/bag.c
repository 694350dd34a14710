/* The input is a bag's one file or, if it starts like one, its metadata.yaml. */
#include "tests/fuzz/fuzz.h"
#include "tools/bag/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/ridl-fuzz-XXXXXX", storage[64], metadata[64];

static void remove_folder(void)
{
    unlink(storage);
    unlink(metadata);
    rmdir(folder);
}

static void read_from(bag_reader *reader, int64_t time)
{
    bag_seek(reader, time);
    for (;;) {
        const bag_message *message;
        ridl_status status = bag_next(reader, &message);
        require(status == RIDL_OK || (*bag_last_error() && !message));
        if (status == RIDL_OK && !message)
            return;
        if (!message)
            continue;
        require(message->channel < bag_summary_of(reader)->channel_count && message->time >= time);
        require(bag_payload_size(reader, message) <= message->size);
        if (message->size)
            (void)((const volatile char *)message->data)[message->size - 1];
        bag_call_event(reader, message, &(ridl_event){0}, &(ridl_call){0});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!*storage) {
        require(mkdtemp(folder));
        snprintf(storage, sizeof storage, "%s/bag_0.mcap", folder);
        snprintf(metadata, sizeof metadata, "%s/metadata.yaml", folder);
        atexit(remove_folder);
    }
    unlink(storage);
    unlink(metadata);
    size_t open_before = count_open_fds();
    FILE *file = fopen(size && *data == 'r' ? metadata : storage, "we");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    bag_reader *reader;
    if (bag_open(folder, &reader) == RIDL_OK) {
        const bag_summary *bag = bag_summary_of(reader);
        read_from(reader, INT64_MIN);
        bag_select(reader, 0, false);
        read_from(reader, bag->start_time / 2 + bag->end_time / 2);
        for (size_t i = 0; i < bag->channel_count; i++) {
            bag_type(reader, i, &(const ridl_type *){NULL});
            bag_contract(reader, i, &(const ridl_contract *){NULL});
        }
        bag_close(reader);
    } else {
        require(!reader && *bag_last_error());
    }
    require(count_open_fds() == open_before);
    return 0;
}
