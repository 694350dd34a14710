#include "tools/bag/storage.h"

#include "tools/bag/compression.h"

#include <ridl/node.h>

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

ridl_status damage_at(ridl_status status, const struct bag_file *file, uint64_t offset)
{
    if (status == RIDL_INVALID)
        bag_explain("%s is damaged at offset %" PRIu64 ": %s", file->path, offset,
                    bag_last_error());
    return status;
}

ridl_status note_damage(struct contents *contents, ridl_status status)
{
    if (status != RIDL_INVALID)
        return status;
    if (!*contents->damage)
        snprintf(contents->damage, sizeof contents->damage, "%s", bag_last_error());
    return RIDL_OK;
}

ridl_status file_add_channel(struct bag_file *file, struct contents *contents, uint16_t id,
                             const bag_channel *channel)
{
    struct local_channel *local = buffer_item(&file->locals, id, sizeof *local);
    if (!local)
        return bag_fail_memory();
    ridl_status status = channels_add(&contents->channels, channel, &local->index);
    local->is_known = status == RIDL_OK;
    return status;
}

ridl_status file_use(struct bag_file *file)
{
    ridl_status status = file->users ? RIDL_OK : file->storage->open(file, file->path);
    file->users += status == RIDL_OK;
    return status;
}

void file_leave(struct bag_file *file)
{
    if (--file->users == 0)
        file->storage->close(file);
}

void file_free(struct bag_file *file)
{
    if (file->users)
        file->storage->close(file);
    buffer_free(&file->locals);
    free(file->path);
}

/* Sets the size, and the storage unless the file is compressed. */
static ridl_status identify(struct bag_file *file, int fd, bool *is_compressed)
{
    static const struct storage *const storages[] = {&mcap_storage, &sqlite_storage};
    struct stat about;
    char head[16] = "";
    if (fstat(fd, &about) != 0 || (S_ISREG(about.st_mode) && pread(fd, head, sizeof head, 0) < 0))
        return bag_fail_errno("cannot read %s", file->path);
    if (!S_ISREG(about.st_mode))
        return bag_fail(RIDL_INVALID, "%s is not a regular file", file->path);
    file->size = (uint64_t)about.st_size;
    for (size_t i = 0; i < 2; i++)
        if (strncmp(head, storages[i]->magic, strlen(storages[i]->magic)) == 0)
            file->storage = storages[i];
    if (file->storage || (is_compressed && (*is_compressed = is_zstd(head, sizeof head))))
        return RIDL_OK;
    if (strncmp(head, "#ROSBAG", strlen("#ROSBAG")) == 0)
        return bag_fail(RIDL_INVALID, "%s is a ROS 1 bag; rosbags-convert makes a ROS 2 bag of it",
                        file->path);
    if (file->size == 0)
        return bag_fail(RIDL_INVALID, "%s is empty", file->path);
    return bag_fail(RIDL_INVALID, "%s is no bag: at offset 0 it is neither MCAP nor sqlite3",
                    file->path);
}

/* sqlite3 opens only what has a name, so the file has one for that moment. */
static ridl_status open_nameless(struct bag_file *file, int fd, const char *folder)
{
    char source[32], path[PATH_MAX];
    snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    snprintf(path, sizeof path, "%s/ridl-bag-%d-%" PRId64, folder, gettid(), ridl_monotonic_ns());
    if (linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0)
        return bag_fail_errno("cannot expand %s into %s (see TMPDIR)", file->path, path);
    ridl_status status = file->storage->open(file, path);
    unlink(path);
    return status;
}

/* Both storages need to seek. /tmp is often memory. With no name, Ctrl-C leaves nothing behind. */
static ridl_status open_expanded(struct bag_file *file, int input, struct contents *contents)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/var/tmp";
    int output = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (output < 0)
        return bag_fail_errno("cannot expand %s into %s (see TMPDIR)", file->path, folder);
    struct expansion expansion = {file->path, input, output, 0, file->size, contents->show};
    ridl_status status = expand_file(&expansion);
    if (status != RIDL_OK && status != RIDL_INVALID)
        bag_explain("%s: %s", file->path, bag_last_error());
    status = note_damage(contents, damage_at(status, file, expansion.offset));
    if (status == RIDL_OK)
        status = identify(file, output, NULL);
    if (status == RIDL_OK)
        status = open_nameless(file, output, folder);
    file->users = status == RIDL_OK;
    contents->summary.compression = bag_compression_names[BAG_ZSTD];
    close(output);
    return status;
}

static void count_messages(struct bag_file *file, struct contents *contents)
{
    for (size_t id = 0; id < COUNT_IN(file->locals, struct local_channel); id++) {
        struct local_channel *local = local_channel(file, id);
        if (!local)
            continue;
        bag_channel *channel = channel_at(&contents->channels, local->index);
        local->skips_repeats = local->repeated && channel->message_count;
        uint64_t count = local->message_count;
        if (local->skips_repeats)
            count = count > local->repeated ? count - local->repeated : 0;
        channel->message_count += count;
        channel->lost += local->lost;
        contents->summary.message_count += count;
    }
}

ridl_status file_survey(struct bag_file *file, struct contents *contents)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        ridl_status status = bag_fail_errno("cannot open %s", file->path);
        return errno == ENOENT ? RIDL_INVALID : status;
    }
    bool is_compressed = false;
    ridl_status status = identify(file, fd, &is_compressed);
    contents->summary.size += file->size;
    if (status == RIDL_OK && is_compressed)
        status = open_expanded(file, fd, contents);
    close(fd);
    if (status != RIDL_OK || (status = file_use(file)) != RIDL_OK)
        return status;
    status = file->storage->survey(file, contents);
    file_leave(file);
    if (status == RIDL_OK) {
        contents->summary.storage = file->storage->name;
        count_messages(file, contents);
    } else if (status == RIDL_LIMIT || status == RIDL_MISMATCH) {
        bag_explain("%s: %s", file->path, bag_last_error());
    }
    return status;
}
