/* Reads a rosbag2 folder, or one .mcap, .db3 or .zstd file, in time order.
 *
 * A reader is used by one thread at a time. Its calls block for the disk, and a failure leaves its
 * reason in bag_last_error. What they give belongs to the reader, and lasts until bag_close unless
 * a call says otherwise. */
#ifndef RIDL_TOOLS_BAG_READER_H
#define RIDL_TOOLS_BAG_READER_H

#include "tools/bag/channel.h"

#include <ridl/observe.h>

typedef struct bag_reader bag_reader;

typedef struct bag_summary {
    const char *storage;     /* "mcap" or "sqlite3" */
    const char *compression; /* "none", "zstd" or "lz4" */
    const char *damage;      /* the first that bag_open saw, with its file and offset; or NULL */
    uint32_t format_version; /* BAG_FORMAT_VERSION when we wrote it; 0 for another's bag */
    size_t file_count;
    uint64_t size; /* of the files, in bytes */
    uint64_t message_count;
    int64_t start_time, end_time; /* of the first and the last message; 0 if there is none */
    size_t channel_count;
    const bag_channel *channels; /* each once, however many files hold it */
} bag_summary;

/* Reads the indexes, and all of a file that has none. A bag that was cut short opens, with its
 * `damage` set. The reader starts at the first message, with every channel selected. */
ridl_status bag_open(const char *path, bag_reader **opened);

/* The same, and it calls `show` often while it must read a whole file. */
typedef void bag_show(const char *file, uint64_t offset, uint64_t size);
ridl_status bag_open_showing(const char *path, bag_show *show, bag_reader **opened);

/* NULL is ignored. */
void bag_close(bag_reader *reader);

const bag_summary *bag_summary_of(const bag_reader *reader);

/* The next message, which lasts until the next bag_next or bag_seek; NULL after the last.
 *
 * RIDL_INVALID is damage, and names the file and the offset; the next call carries on behind it.
 * The summary's damage is reported so too, once, after the last message. */
ridl_status bag_next(bag_reader *reader, const bag_message **message);

/* Goes, forwards or back, to the first message at or after `time`. Never blocks. */
void bag_seek(bag_reader *reader, int64_t time);

/* The same, and until the next seek nothing later than `last` is read or given. */
void bag_seek_between(bag_reader *reader, int64_t first, int64_t last);

/* Whether bag_next gives this channel's messages. Follow a change with bag_seek, unless nothing has
 * been read since the last. Chunks with no selected channel are not read at all. */
void bag_select(bag_reader *reader, size_t channel, bool selected);

/* The type that the channel's messages decode as: by the bag's definition, or if it has none, from
 * RIDL_PATH and the catalog. */
ridl_status bag_type(bag_reader *reader, size_t index, const ridl_type **type);

/* The contract of a channel that we recorded, from the bag alone. */
ridl_status bag_contract(bag_reader *reader, size_t index, const ridl_contract **contract);

/* How many of the message's bytes decode as its role's type in the contract: all, except that a
 * request, progress or a result is followed by its call's number. */
size_t bag_payload_size(const bag_reader *reader, const bag_message *message);

/* For a message of a query's or a command's channels: its call's number, and what happened. Each
 * event is given once. A request's comes with its payload, if it has one, and an outcome's never
 * does; the other message of such a pair gives RIDL_EVENT_SAMPLE. */
ridl_status bag_call_event(const bag_reader *reader, const bag_message *message, ridl_event *event,
                           ridl_call *call);

#endif
