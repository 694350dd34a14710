/* What the reader asks of a file, whether that is MCAP or sqlite3.
 *
 * A storage describes its file as spans, each a stretch of time that a cursor gives in order. The
 * reader merges the cursors of the spans that overlap. */
#ifndef RIDL_TOOLS_BAG_STORAGE_H
#define RIDL_TOOLS_BAG_STORAGE_H

#include "tools/bag/channels.h"
#include "tools/bag/error.h"
#include "tools/bag/reader.h"

struct span {
    int64_t start_time, end_time;
    uint64_t offset, length;
    uint64_t channels; /* a channel_bit for each that may be in it */
    uint32_t file;
    bool is_chunk; /* false: loose records */
};

/* Channels share bits. Those with history have their own, since a seek looks for them alone. */
static inline uint64_t channel_bit(const struct channels *channels, size_t index)
{
    return UINT64_C(1) << (channel_at(channels, index)->history ? 48 + index % 16 : index % 48);
}

/* One of the file's own channel ids. */
struct local_channel {
    bool is_known;
    bool skips_repeats; /* its messages with sequence 0 were in the file before, too */
    uint32_t index;     /* in the bag */
    uint32_t repeated;
    uint64_t message_count, lost;
};

struct bag_file {
    char *path;
    uint32_t number;
    uint64_t size; /* when expanded */
    const struct storage *storage;
    struct buffer locals; /* local_channel, by id */
    bool is_damaged;
    /* A file is open only while it has users, since a bag may have thousands. One that was
     * expanded has no name, and stays open. */
    size_t users;
    int fd;
    struct sqlite3 *database;
};

static inline struct local_channel *local_channel(const struct bag_file *file, uint64_t id)
{
    struct local_channel *locals = ITEMS_OF(file->locals, struct local_channel);
    return id < COUNT_IN(file->locals, struct local_channel) && locals[id].is_known ? &locals[id]
                                                                                    : NULL;
}

/* What opening a bag collects from its files. */
struct contents {
    struct channels channels;
    struct buffer spans;
    bag_summary summary;
    bag_show *show;
    char damage[BAG_ERROR_SIZE];
};

struct selection {
    int64_t from, last;
    bool *channels;
};

struct cursor {
    bag_message message;
    const struct span *span;
    struct bag_file *file;
    const struct selection *selection;
    size_t memory;
};

struct storage {
    const char *name;
    const char *magic;
    ridl_status (*open)(struct bag_file *file, const char *path);
    void (*close)(struct bag_file *file);
    /* Adds the file's channels and spans. Damage is noted, and fails only what has no header. */
    ridl_status (*survey)(struct bag_file *file, struct contents *contents);

    size_t cursor_size; /* of a struct that starts with a cursor; the rest starts as zeros */
    /* After damage the cursor may still have messages. */
    ridl_status (*start)(struct cursor *cursor);
    /* Sets the message, whose `data` is NULL at the end and after a failure. */
    ridl_status (*advance)(struct cursor *cursor);
    void (*finish)(struct cursor *cursor);
};

extern const struct storage mcap_storage, sqlite_storage;

/* Finds out what the file holds, and surveys it. */
ridl_status file_survey(struct bag_file *file, struct contents *contents);
ridl_status file_use(struct bag_file *file);
void file_leave(struct bag_file *file);
void file_free(struct bag_file *file);

ridl_status file_add_channel(struct bag_file *file, struct contents *contents, uint16_t id,
                             const bag_channel *channel);

/* Puts the file and the offset before the last error, if `status` is RIDL_INVALID. */
ridl_status damage_at(ridl_status status, const struct bag_file *file, uint64_t offset);

/* Keeps the last error as the summary's damage, unless it has some. Gives any other failure back.
 */
ridl_status note_damage(struct contents *contents, ridl_status status);

#endif
