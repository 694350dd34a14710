#include "tools/bag/metadata.h"

#include <yaml.h>

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

struct tree {
    yaml_document_t document;
    bool failed;
};

/* Adds `node` to a mapping, or with no key to a sequence, and gives it back. */
static int add(struct tree *tree, int parent, const char *key, int node)
{
    yaml_document_t *document = &tree->document;
    int name = key ? yaml_document_add_scalar(document, NULL, (const yaml_char_t *)key, -1,
                                              YAML_PLAIN_SCALAR_STYLE)
                   : -1;
    tree->failed |= !parent || !name || !node ||
                    !(key ? yaml_document_append_mapping_pair(document, parent, name, node)
                          : yaml_document_append_sequence_item(document, parent, node));
    return node;
}

static int add_mapping(struct tree *tree, int parent, const char *key)
{
    return add(tree, parent, key,
               yaml_document_add_mapping(&tree->document, NULL, YAML_BLOCK_MAPPING_STYLE));
}

static int add_sequence(struct tree *tree, int parent, const char *key)
{
    return add(tree, parent, key,
               yaml_document_add_sequence(&tree->document, NULL, YAML_BLOCK_SEQUENCE_STYLE));
}

/* YAML cannot hold a text that is not UTF-8. */
static void add_text(struct tree *tree, int parent, const char *key, const char *text)
{
    int node = 0;
    for (int attempt = 0; attempt < 2 && !node; attempt++, text = "?")
        node = yaml_document_add_scalar(&tree->document, NULL, (const yaml_char_t *)text, -1,
                                        YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    add(tree, parent, key, node);
}

static void add_number(struct tree *tree, int parent, const char *key, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    add(tree, parent, key,
        yaml_document_add_scalar(&tree->document, NULL, (const yaml_char_t *)digits, -1,
                                 YAML_PLAIN_SCALAR_STYLE));
}

static void add_totals(struct tree *tree, int parent, const struct mcap_totals *totals)
{
    add_number(tree, add_mapping(tree, parent, "starting_time"), "nanoseconds_since_epoch",
               (uint64_t)totals->start_time);
    add_number(tree, add_mapping(tree, parent, "duration"), "nanoseconds",
               (uint64_t)(totals->end_time - totals->start_time));
    add_number(tree, parent, "message_count", totals->message_count);
}

static struct mcap_totals sum_of_files(const struct metadata *metadata)
{
    struct mcap_totals sum = {0};
    for (size_t i = 0; i < metadata->file_count; i++) {
        const struct mcap_totals *file = &metadata->files[i].totals;
        if (file->message_count && (!sum.message_count || file->start_time < sum.start_time))
            sum.start_time = file->start_time;
        sum.end_time = MAX(sum.end_time, file->end_time);
        sum.message_count += file->message_count;
    }
    return sum;
}

static void build(struct tree *tree, const struct metadata *metadata)
{
    int root = yaml_document_add_mapping(&tree->document, NULL, YAML_BLOCK_MAPPING_STYLE);
    int bag = add_mapping(tree, root, "rosbag2_bagfile_information");
    add_number(tree, bag, "version", 8);
    add_text(tree, bag, "storage_identifier", "mcap");
    struct mcap_totals sum = sum_of_files(metadata);
    add_totals(tree, bag, &sum);
    int topics = add_sequence(tree, bag, "topics_with_message_count");
    for (size_t i = 0; i < metadata->channel_count; i++) {
        const bag_channel *channel = &metadata->channels[i];
        int entry = add_mapping(tree, topics, NULL);
        int topic = add_mapping(tree, entry, "topic_metadata");
        add_text(tree, topic, "name", channel->topic);
        add_text(tree, topic, "type", channel->type_name);
        add_text(tree, topic, "serialization_format", channel->message_encoding);
        add_text(tree, topic, "offered_qos_profiles", channel->qos);
        add_text(tree, topic, "type_description_hash", channel->type_hash);
        add_number(tree, entry, "message_count", metadata->message_counts[i]);
    }
    /* These are for whole files and single messages. MCAP's chunks state their own. */
    add_text(tree, bag, "compression_format", "");
    add_text(tree, bag, "compression_mode", "");
    int paths = add_sequence(tree, bag, "relative_file_paths");
    int files = add_sequence(tree, bag, "files");
    for (size_t i = 0; i < metadata->file_count; i++) {
        add_text(tree, paths, NULL, metadata->files[i].name);
        int file = add_mapping(tree, files, NULL);
        add_text(tree, file, "path", metadata->files[i].name);
        add_totals(tree, file, &metadata->files[i].totals);
    }
    char version[12];
    snprintf(version, sizeof version, "%d", BAG_FORMAT_VERSION);
    add_text(tree, add_mapping(tree, bag, "custom_data"), "ridl.format", version);
    add_text(tree, bag, "ros_distro", "ridl");
}

static bool emit(FILE *stream, const struct metadata *metadata)
{
    struct tree tree = {0};
    yaml_emitter_t emitter;
    errno = ENOMEM;
    if (!yaml_emitter_initialize(&emitter))
        return false;
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_set_unicode(&emitter, true);
    bool is_written = yaml_document_initialize(&tree.document, NULL, NULL, NULL, true, true);
    if (is_written) {
        build(&tree, metadata);
        is_written = yaml_emitter_dump(&emitter, &tree.document) && !tree.failed;
    }
    yaml_emitter_delete(&emitter);
    return is_written && fflush(stream) == 0 && fdatasync(fileno(stream)) == 0;
}

bool metadata_write(const char *path, const struct metadata *metadata)
{
    FILE *stream = fopen(path, "wxe");
    if (!stream)
        return false;
    bool is_written = emit(stream, metadata);
    int error = errno;
    fclose(stream);
    if (!is_written)
        unlink(path);
    errno = error;
    return is_written;
}
