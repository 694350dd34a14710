/* Of metadata.yaml only the names of files and topics are read. Its versions differ in the rest,
 * which the files themselves tell, and more truly.
 *
 * It is read with libyaml, since libfyaml takes gigabytes for a few megabytes of brackets. */
#include "tools/bag/folder.h"

#include <yaml.h>

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DEPTH = 16,
    KEY_SIZE = 32,
    /* Past these the folder is listed instead, since a recorder may write any number of files. */
    MOST_NAMED_FILES = 100000,
    MOST_METADATA = 32 << 20
};

static const char *const topic_keys[] = {"name", "type", "serialization_format"};

struct reading {
    const char *folder;
    struct buffer *files;
    struct channels *topics;
    struct level {
        bool is_mapping, has_key;
        char key[KEY_SIZE];
    } levels[MOST_DEPTH];
    size_t depth;
    char *topic[3]; /* by topic_keys */
};

/* Takes `path`, which may be NULL for want of memory. */
static ridl_status add_file(struct buffer *files, char *path)
{
    struct bag_file file = {.path = path, .number = (uint32_t)COUNT_IN(*files, struct bag_file)};
    if (path && put_bytes(files, &file, sizeof file))
        return RIDL_OK;
    free(path);
    return bag_fail_memory();
}

/* Old bags put their folder's name first, and some leave out the ending of a compressed file. */
static ridl_status add_named_file(struct buffer *files, const char *folder, const char *name)
{
    const char *slash = strrchr(name, '/');
    char *path;
    if (asprintf(&path, "%s/%s.zstd", folder, slash ? slash + 1 : name) < 0)
        return bag_fail_memory();
    char *ending = path + strlen(path) - strlen(".zstd");
    bool is_compressed = access(path, F_OK) == 0;
    *ending = '\0';
    if (is_compressed && access(path, F_OK) != 0)
        *ending = '.';
    return add_file(files, path);
}

static bool is_under(const struct reading *reading, size_t depth, const char *key)
{
    return reading->depth > depth && strcmp(reading->levels[depth].key, key) == 0;
}

static ridl_status read_value(struct reading *reading, const char *value)
{
    if (reading->depth == 3 && is_under(reading, 1, "relative_file_paths"))
        return COUNT_IN(*reading->files, struct bag_file) < MOST_NAMED_FILES
                   ? add_named_file(reading->files, reading->folder, value)
                   : RIDL_FULL;
    for (size_t i = 0; i < 3; i++)
        if (reading->depth == 5 && is_under(reading, 3, "topic_metadata") &&
            is_under(reading, 4, topic_keys[i]) && !reading->topic[i] &&
            !(reading->topic[i] = strdup(value)))
            return bag_fail_memory();
    return RIDL_OK;
}

static ridl_status end_topic(struct reading *reading)
{
    char **texts = reading->topic;
    bag_channel topic = {.topic = texts[0], .type_name = texts[1], .message_encoding = texts[2]};
    uint32_t index;
    ridl_status status = topic.topic ? channels_add(reading->topics, &topic, &index) : RIDL_OK;
    for (size_t i = 0; i < 3; i++) {
        free(texts[i]);
        texts[i] = NULL;
    }
    return status;
}

static ridl_status read_event(struct reading *reading, const yaml_event_t *event)
{
    const char *text = "";
    switch (event->type) {
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return --reading->depth == 4 ? end_topic(reading) : RIDL_OK;
    case YAML_SCALAR_EVENT:
        text = (const char *)event->data.scalar.value;
        break;
    case YAML_ALIAS_EVENT:
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        break;
    default:
        return RIDL_OK;
    }
    struct level *level = reading->depth ? &reading->levels[reading->depth - 1] : NULL;
    if (level && level->is_mapping && (level->has_key = !level->has_key))
        snprintf(level->key, sizeof level->key, "%s", text);
    else if (event->type == YAML_SCALAR_EVENT)
        return read_value(reading, text);
    if (event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT)
        return RIDL_OK;
    if (reading->depth == MOST_DEPTH)
        return bag_fail(RIDL_INVALID, "it is nested more than %d deep", MOST_DEPTH);
    reading->levels[reading->depth++] =
        (struct level){.is_mapping = event->type == YAML_MAPPING_START_EVENT};
    return RIDL_OK;
}

static ridl_status read_metadata(struct reading *reading, const char *path, FILE *stream)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return bag_fail_memory();
    yaml_parser_set_input_file(&parser, stream);
    ridl_status status = RIDL_OK;
    for (bool has_ended = false; status == RIDL_OK && !has_ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            status = bag_fail(RIDL_INVALID, "%s", parser.problem ? parser.problem : "no memory");
            break;
        }
        has_ended = event.type == YAML_STREAM_END_EVENT;
        status = read_event(reading, &event);
        yaml_event_delete(&event);
    }
    if (status == RIDL_OK && reading->files->size == 0)
        status = bag_fail(RIDL_INVALID, "it has no relative_file_paths");
    if (status != RIDL_OK)
        bag_explain("%s is damaged at line %zu: %s", path, parser.mark.line + 1, bag_last_error());
    yaml_parser_delete(&parser);
    for (size_t i = 0; i < 3; i++)
        free(reading->topic[i]);
    return status;
}

static int is_storage(const struct dirent *entry)
{
    return fnmatch("*.@(mcap|db3)?(.zstd)", entry->d_name, FNM_EXTMATCH | FNM_PERIOD) == 0;
}

/* rosbag2 leaves a file beside its .zstd when it plays a bag, or is killed as it compresses. */
static bool is_compressed_copy(const char *name, const char *before)
{
    size_t length = strlen(before);
    return strncmp(name, before, length) == 0 && strcmp(name + length, ".zstd") == 0;
}

static ridl_status list_folder(const char *folder, struct buffer *files)
{
    for (size_t i = 0; i < COUNT_IN(*files, struct bag_file); i++)
        file_free(&ITEMS_OF(*files, struct bag_file)[i]);
    files->size = 0;
    struct dirent **entries;
    int count = scandir(folder, &entries, is_storage, versionsort);
    if (count < 0)
        return bag_fail_errno("cannot list %s", folder);
    ridl_status status =
        count ? RIDL_OK : bag_fail(RIDL_INVALID, "%s is no bag: it has no .mcap or .db3", folder);
    for (int i = 0; status == RIDL_OK && i < count; i++)
        if (i == 0 || !is_compressed_copy(entries[i]->d_name, entries[i - 1]->d_name))
            status = add_named_file(files, folder, entries[i]->d_name);
    while (count > 0)
        free(entries[--count]);
    free(entries);
    return status;
}

ridl_status find_files(const char *path, struct buffer *files, struct channels *topics,
                       struct contents *contents)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return bag_fail_errno("cannot open %s", path);
    char folder[PATH_MAX], metadata[PATH_MAX + 16];
    size_t length = (size_t)snprintf(folder, sizeof folder, "%s", path);
    if (!S_ISDIR(about.st_mode)) {
        if (strcmp(basename(path), "metadata.yaml") != 0)
            return add_file(files, strdup(path));
        length -= strlen("metadata.yaml");
        folder[length] = '\0';
    }
    while (length > 1 && folder[length - 1] == '/')
        folder[--length] = '\0';
    struct reading reading = {.folder = length ? folder : ".", .files = files, .topics = topics};
    snprintf(metadata, sizeof metadata, "%s/metadata.yaml", reading.folder);
    /* A killed recorder leaves none. */
    if (stat(metadata, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size > MOST_METADATA)
        return list_folder(reading.folder, files);
    FILE *stream = fopen(metadata, "re");
    if (!stream)
        return bag_fail_errno("cannot open %s", metadata);
    ridl_status status = read_metadata(&reading, metadata, stream);
    fclose(stream);
    if (status != RIDL_INVALID && status != RIDL_FULL)
        return status;
    note_damage(contents, status);
    return list_folder(reading.folder, files);
}
