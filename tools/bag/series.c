#include "tools/bag/series.h"

#include "tools/bag/channels.h"
#include "tools/bag/error.h"

#include <libdeflate.h>
#include <unistr.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* If giving up this much of its end makes no room, another program is filling the disk. */
    MOST_GIVEN_UP = 4 << 20
};

static ridl_status fail_writing(const struct series *series)
{
    return bag_fail_errno("cannot write %s",
                          series->file.path ? series->file.path : series->folder);
}

static size_t finished_count(const struct series *series)
{
    return COUNT_IN(series->finished, struct finished_file);
}

/* On failure the file before, if any, stays the current one. */
static ridl_status start_file(struct series *series, size_t number)
{
    char *path;
    const char *stem = basename(series->folder);
    if (u8_check((const uint8_t *)stem, strlen(stem))) /* metadata.yaml could not name it */
        stem = "bag";
    if (asprintf(&path, "%s/%s_%zu.mcap", series->folder, stem, number) < 0)
        return bag_fail_memory();
    struct mcap_file file;
    if (!mcap_create(&file, path, series->channels, series->ring)) {
        ridl_status status = bag_fail_errno("cannot write %s", path);
        if (file.fd >= 0)
            unlink(path);
        mcap_close(&file);
        return status;
    }
    struct mcap_file before = series->file;
    series->file = file;
    mcap_close(&before);
    return RIDL_OK;
}

ridl_status series_open(struct series *series, const char *folder, bag_channel *channels)
{
    series->channels = channels;
    if (!(series->folder = strdup(folder)) ||
        !(series->tallies = calloc(MOST_CHANNELS, sizeof *series->tallies)) ||
        !(series->message_counts = calloc(MOST_CHANNELS, sizeof *series->message_counts)))
        return bag_fail_memory();
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        series->folder[--length] = '\0';
    if (mkdir(series->folder, 0777) != 0)
        return errno == EEXIST
                   ? bag_fail(RIDL_EXISTS, "%s exists, and a bag is never overwritten", folder)
                   : bag_fail_errno("cannot make the folder %s", folder);
    ridl_status status = start_file(series, 0);
    if (status != RIDL_OK)
        rmdir(series->folder);
    return status;
}

static uint32_t history_size(const struct tally *tally)
{
    return (uint32_t)COUNT_IN(tally->newest, struct buffer);
}

static bool keep_history(struct series *series, const struct buffer *records)
{
    for (size_t offset = 0, size; offset < records->size; offset += size) {
        const struct mcap_message_head *head = (const void *)(records->data + offset);
        size = MCAP_PREFIX_SIZE + head->length;
        const bag_channel *channel = &series->channels[head->channel - 1];
        if (!channel->history || !*channel->contract_id)
            continue;
        struct tally *tally = &series->tallies[head->channel - 1];
        struct buffer *copy =
            buffer_item(&tally->newest, tally->seen++ % channel->history, sizeof *copy);
        if (!copy || (copy->size = 0, !put_bytes(copy, head, size)))
            return false;
    }
    return true;
}

static struct slice compress(struct series *series, const struct chunk *chunk,
                             bag_compression *compression)
{
    struct slice records = {chunk->records.data, chunk->records.size, false};
    const struct buffer *output = &series->compressor.output;
    bool is_smaller = compress_chunk(&series->compressor, series->options.compression, records);
    *compression = is_smaller ? series->options.compression : BAG_PLAIN;
    return is_smaller ? (struct slice){output->data, output->size, false} : records;
}

/* Starts a file with each channel's history, at `time` and with the sequence 0. */
static bool repeat_history(struct series *series, size_t channel_count, int64_t time)
{
    struct chunk chunk = {.start_time = time, .end_time = time};
    for (size_t i = 0; i < channel_count; i++) {
        const struct tally *tally = &series->tallies[i];
        uint32_t size = history_size(tally);
        mcap_add_channel(&series->file, size);
        for (uint64_t n = tally->seen - size; n < tally->seen; n++) {
            const struct buffer *record = &ITEMS_OF(tally->newest, struct buffer)[n % size];
            struct mcap_message_head *head = (void *)record->data;
            head->sequence = 0;
            head->log_time = (uint64_t)time;
            put_bytes(&chunk.records, record->data, record->size);
        }
    }
    bool is_written = !chunk.records.failed;
    if (is_written && chunk.records.size) {
        chunk.crc = libdeflate_crc32(0, chunk.records.data, chunk.records.size);
        bag_compression compression;
        struct slice stored = compress(series, &chunk, &compression);
        is_written = mcap_write_chunk(&series->file, &chunk, compression, stored, series->ring);
    }
    buffer_free(&chunk.records);
    return is_written;
}

static void add_channels(struct series *series, size_t count)
{
    while (mcap_channel_count(&series->file) < count && !series->file.shares.failed)
        mcap_add_channel(&series->file, 0);
}

static struct channel_share *share_of(const struct series *series, size_t channel)
{
    return &ITEMS_OF(series->file.shares, struct channel_share)[channel];
}

/* Moves loss that is new into this file's count. Whether there was any. */
static bool collect_loss(struct series *series)
{
    bool is_new = false;
    for (size_t i = 0; i < mcap_channel_count(&series->file); i++) {
        struct tally *tally = &series->tallies[i];
        uint64_t more = tally->lost - tally->stored_loss;
        share_of(series, i)->lost += more;
        tally->stored_loss += more;
        is_new |= more > 0;
    }
    return is_new;
}

/* The repeats are in its first chunk. */
static uint64_t repeats_in_file(const struct series *series, size_t channel)
{
    return series->file.chunks.size ? share_of(series, channel)->repeated : 0;
}

static ridl_status split(struct series *series, const struct chunk *next)
{
    struct finished_file finished = {.name = strdup(basename(series->file.path))};
    size_t count = mcap_channel_count(&series->file);
    uint64_t *counts = calloc(2 * count + 1, sizeof *counts), *repeats = counts + count;
    ridl_status status = RIDL_OK;
    if (!counts || !finished.name || !buffer_reserve(&series->finished, sizeof finished))
        status = bag_fail_memory();
    else if (!mcap_write_summary(&series->file, &finished.size, series->ring))
        status = fail_writing(series);
    if (status == RIDL_OK) {
        finished.totals = mcap_count(&series->file, counts);
        for (size_t i = 0; i < count; i++)
            repeats[i] = repeats_in_file(series, i);
        status = start_file(series, finished_count(series) + 1);
    }
    if (status == RIDL_OK) {
        put_bytes(&series->finished, &finished, sizeof finished);
        for (size_t i = 0; i < count; i++) {
            series->message_counts[i] += counts[i];
            series->tallies[i].repeated += repeats[i];
        }
        if (!repeat_history(series, next->channel_count, next->start_time))
            status = fail_writing(series);
    } else {
        free(finished.name);
    }
    free(counts);
    return status;
}

ridl_status series_write(struct series *series, const struct chunk *chunk)
{
    const bag_writer_options *options = &series->options;
    add_channels(series, chunk->channel_count);
    bag_compression compression;
    struct slice stored = compress(series, chunk, &compression);
    bool is_too_large =
        options->max_size && mcap_size_with(&series->file, chunk, stored.size) > options->max_size;
    if (series->has_chunk && (chunk->starts_file || is_too_large)) {
        ridl_status status = split(series, chunk);
        if (status != RIDL_OK)
            return status;
        stored = compress(series, chunk, &compression); /* the history took the compressor */
    }
    series->has_chunk = true;
    if (!mcap_write_chunk(&series->file, chunk, compression, stored, series->ring) ||
        (collect_loss(series) && !mcap_write_loss(&series->file, series->ring)))
        return fail_writing(series);
    if ((options->max_size || options->max_duration) && !keep_history(series, &chunk->records))
        return bag_fail_memory();
    return RIDL_OK;
}

/* Counts the whole bag into `counts`, and what is missing from it as lost. */
static void settle_accounts(struct series *series, struct finished_file *last, uint64_t *counts)
{
    size_t count = mcap_channel_count(&series->file);
    memcpy(counts, series->message_counts, count * sizeof *counts);
    last->totals = mcap_count(&series->file, counts);
    for (size_t i = 0; i < count; i++) {
        uint64_t written = counts[i] - series->tallies[i].repeated - repeats_in_file(series, i);
        series->tallies[i].lost += series->channels[i].message_count - written;
        series->channels[i].message_count = written;
        series->channels[i].lost = series->tallies[i].lost;
    }
    collect_loss(series);
}

static ridl_status try_to_finish(struct series *series, struct finished_file *last,
                                 uint64_t *counts)
{
    struct mcap_file *file = &series->file;
    settle_accounts(series, last, counts);
    bool has_loss = false;
    for (size_t i = 0; i < mcap_channel_count(file); i++)
        has_loss |= share_of(series, i)->lost > 0;
    last->size = file->size;
    if (ftruncate(file->fd, (off_t)file->size) != 0 ||
        (has_loss && !mcap_write_loss(file, series->ring)) ||
        !mcap_write_summary(file, &last->size, series->ring) || fdatasync(file->fd) != 0)
        return fail_writing(series);
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/metadata.yaml", series->folder);
    struct metadata metadata = {ITEMS_OF(series->finished, struct finished_file),
                                finished_count(series), series->channels, counts,
                                mcap_channel_count(file)};
    return metadata_write(path, &metadata) ? RIDL_OK : bag_fail_errno("cannot write %s", path);
}

ridl_status series_finish(struct series *series, size_t channel_count, bag_totals *totals)
{
    add_channels(series, channel_count);
    struct finished_file *last =
        buffer_item(&series->finished, finished_count(series), sizeof *last);
    uint64_t *counts = calloc(channel_count + 1, sizeof *counts), size = series->file.size;
    ridl_status status;
    if (!last || !counts || !(last->name = strdup(basename(series->file.path))))
        status = bag_fail_memory();
    else /* A full disk has room for the indexes only in place of the last messages. */
        while ((status = try_to_finish(series, last, counts)) != RIDL_OK &&
               (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) &&
               size < series->file.size + MOST_GIVEN_UP + size / 1000 &&
               mcap_drop_chunk(&series->file))
            continue;
    free(counts);

    *totals = (bag_totals){.file_count = finished_count(series),
                           .channel_count = channel_count,
                           .channels = series->channels};
    for (size_t i = 0; i < totals->file_count; i++)
        totals->size += ITEMS_OF(series->finished, struct finished_file)[i].size;
    for (size_t i = 0; i < channel_count; i++) {
        totals->message_count += series->channels[i].message_count;
        totals->lost += series->channels[i].lost;
    }
    return status;
}

void series_close(struct series *series, size_t channel_count)
{
    for (size_t i = 0; i < channel_count; i++) {
        struct tally *tally = &series->tallies[i];
        for (size_t n = 0; n < history_size(tally); n++)
            buffer_free(&ITEMS_OF(tally->newest, struct buffer)[n]);
        buffer_free(&tally->newest);
    }
    for (size_t i = 0; i < finished_count(series); i++)
        free(ITEMS_OF(series->finished, struct finished_file)[i].name);
    buffer_free(&series->finished);
    mcap_close(&series->file);
    compressor_free(&series->compressor);
    free(series->message_counts);
    free(series->tallies);
    free(series->folder);
}
