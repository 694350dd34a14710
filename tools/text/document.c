#include "tools/text/document.h"

#include "tools/text/buffer.h"

#include <libfyaml.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_ANCHORS = 4096,
    MOST_ALIASED = 1 << 24 /* nodes and bytes */
};

struct anchor {
    size_t name, node;
    size_t weight; /* with its aliases expanded; 0 while it is open */
};

struct parsing {
    struct document *document;
    const char *source;
    uint32_t line;
    size_t counted; /* of the source, for `line` */
    size_t weight, aliased;
    struct text anchors;
    struct level {
        size_t node, anchor, weight;
    } * levels;
    size_t depth;
};

static bool refuse(struct parsing *parsing, const char *reason)
{
    snprintf(parsing->document->error, TEXT_ERROR_SIZE, "line %u: %s", parsing->line, reason);
    return false;
}

static size_t node_count(const struct parsing *parsing)
{
    return parsing->document->nodes.length / sizeof(struct node);
}

static struct node *node_at(const struct parsing *parsing, size_t index)
{
    return (struct node *)parsing->document->nodes.data + index;
}

static size_t anchor_count(const struct parsing *parsing)
{
    return parsing->anchors.length / sizeof(struct anchor);
}

/* libfyaml 0.7 reads 'a''''b' as having three quotes. So each run of them is cut to half of what
 * the source has. */
static void mend_quotes(struct text *words, size_t at, const char *source, const char *end)
{
    size_t kept = at;
    while (at < words->length) {
        size_t run = 0, written = 0;
        while (at + run < words->length && words->data[at + run] == '\'')
            run++;
        if (run == 0) {
            words->data[kept++] = words->data[at++];
            continue;
        }
        while (source < end && *source != '\'')
            source++;
        for (; source < end && *source == '\''; source++)
            written++;
        memset(words->data + kept, '\'', run);
        kept += MIN(run, written / 2);
        at += run;
    }
    words->length = kept;
}

/* In pieces, since fy_token_get_text would cut such a word short. */
static size_t add_word(struct parsing *parsing, struct fy_token *token, size_t *size)
{
    struct text *words = &parsing->document->words;
    size_t at = words->length;
    int error = 0;
    if (token) {
        struct fy_token_iter *pieces = parsing->document->pieces;
        fy_token_iter_start(token, pieces);
        for (const struct fy_iter_chunk *piece = NULL;
             (piece = fy_token_iter_chunk_next(pieces, piece, &error));)
            text_append(words, piece->str, piece->len);
        fy_token_iter_finish(pieces);
        if (fy_token_scalar_style(token) == FYSS_SINGLE_QUOTED)
            mend_quotes(words, at, parsing->source + fy_token_start_mark(token)->input_pos,
                        parsing->source + fy_token_end_mark(token)->input_pos);
    }
    *size = words->length - at;
    text_put(words, 0);
    words->failed |= error < 0;
    return at;
}

static bool open_node(struct parsing *parsing, struct node node, struct fy_token *anchor)
{
    struct document *document = parsing->document;
    if (parsing->depth == DOCUMENT_DEEPEST)
        return refuse(parsing, "it is nested too deeply");
    if (parsing->depth == 0 && node_count(parsing) > 0)
        return refuse(parsing, "a second document or message begins inside this one");
    if (parsing->depth > 0)
        node_at(parsing, parsing->levels[parsing->depth - 1].node)->count++;
    struct level *level = &parsing->levels[parsing->depth++];
    *level = (struct level){node_count(parsing), SIZE_MAX, parsing->weight};
    if (anchor) {
        size_t size;
        if ((level->anchor = anchor_count(parsing)) == MOST_ANCHORS)
            return refuse(parsing, "it has more than 4,096 anchors");
        struct anchor added = {.name = add_word(parsing, anchor, &size), .node = level->node};
        text_append(&parsing->anchors, &added, sizeof added);
    }
    node.line = parsing->line;
    parsing->weight += 1 + node.count;
    text_append(&document->nodes, &node, sizeof node);
    return !(document->nodes.failed || document->words.failed || parsing->anchors.failed) ||
           refuse(parsing, "out of memory");
}

static bool close_node(struct parsing *parsing)
{
    const struct level *level = &parsing->levels[--parsing->depth];
    node_at(parsing, level->node)->span = (uint32_t)(node_count(parsing) - level->node);
    if (level->anchor != SIZE_MAX)
        ((struct anchor *)parsing->anchors.data)[level->anchor].weight =
            parsing->weight - level->weight;
    return true;
}

static bool add_scalar(struct parsing *parsing, const struct fy_event *event)
{
    size_t size = 0;
    bool is_plain =
        !event->scalar.value || /* it is absent, as in "{a}" */
        (fy_token_scalar_style(event->scalar.value) == FYSS_PLAIN && !event->scalar.tag);
    struct node node = {.kind = is_plain ? NODE_PLAIN : NODE_QUOTED,
                        .at = add_word(parsing, event->scalar.value, &size)};
    node.count = (uint32_t)size;
    return open_node(parsing, node, event->scalar.anchor) && close_node(parsing);
}

static bool add_alias(struct parsing *parsing, const char *name)
{
    for (size_t i = anchor_count(parsing); name && i-- > 0;) {
        struct anchor anchor = ((const struct anchor *)parsing->anchors.data)[i];
        if (!anchor.weight || strcmp(parsing->document->words.data + anchor.name, name) != 0)
            continue;
        parsing->weight += anchor.weight;
        if ((parsing->aliased += anchor.weight) > MOST_ALIASED)
            return refuse(parsing, "its aliases stand for more than 16 MiB");
        return open_node(parsing, (struct node){.kind = NODE_ALIAS, .at = anchor.node}, NULL) &&
               close_node(parsing);
    }
    return refuse(parsing, "an alias has no anchor before it; is * missing its quotes?");
}

static void count_lines_to(struct parsing *parsing, const struct fy_mark *mark)
{
    for (; mark && parsing->counted < mark->input_pos; parsing->counted++)
        parsing->line += parsing->source[parsing->counted] == '\n';
}

static bool add_event(struct parsing *parsing, struct fy_event *event)
{
    count_lines_to(parsing, fy_event_start_mark(event));
    switch (event->type) {
    case FYET_MAPPING_START:
        return open_node(parsing, (struct node){.kind = NODE_MAPPING}, event->mapping_start.anchor);
    case FYET_SEQUENCE_START:
        return open_node(parsing, (struct node){.kind = NODE_LIST}, event->sequence_start.anchor);
    case FYET_MAPPING_END:
    case FYET_SEQUENCE_END:
        return parsing->depth > 0 && close_node(parsing);
    case FYET_SCALAR:
        return add_scalar(parsing, event);
    case FYET_ALIAS:
        return add_alias(parsing, fy_token_get_text0(event->alias.anchor));
    default:
        return true;
    }
}

static bool refuse_syntax(struct parsing *parsing)
{
    char reason[256];
    const struct fy_diag_error *fault =
        fy_diag_errors_iterate(parsing->document->faults, &(void *){NULL});
    if (fault && fault->fyt)
        count_lines_to(parsing, fy_token_start_mark(fault->fyt));
    snprintf(reason, sizeof reason, "neither YAML nor JSON: %s", fault ? fault->msg : "cut short");
    return refuse(parsing, reason);
}

static struct fy_parser *open_parser(struct document *document)
{
    if (!document->faults) {
        struct fy_diag_cfg silent;
        fy_diag_cfg_default(&silent);
        silent.fp = NULL;
        if (!(document->faults = fy_diag_create(&silent)))
            return NULL;
        fy_diag_set_collect_errors(document->faults, true);
    }
    if (!document->pieces && !(document->pieces = fy_token_iter_create(NULL)))
        return NULL;
    return fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_SLOPPY_FLOW_INDENTATION, .diag = document->faults});
}

bool document_parse(struct document *document, const char *source, size_t size, uint32_t first_line)
{
    struct level levels[DOCUMENT_DEEPEST];
    struct parsing parsing = {document, source, first_line, .levels = levels};
    document->nodes.length = document->words.length = 0;
    struct fy_parser *parser = open_parser(document);
    bool good = (parser && fy_parser_set_string(parser, source, size) == 0) ||
                refuse(&parsing, "out of memory");
    for (struct fy_event *event; good && (event = fy_parser_parse(parser));) {
        good = add_event(&parsing, event);
        fy_parser_event_free(parser, event);
    }
    if (good && (fy_parser_get_stream_error(parser) || parsing.depth > 0))
        good = refuse_syntax(&parsing);
    fy_diag_set_collect_errors(document->faults, good); /* a fault holds tokens of the parser */
    fy_parser_destroy(parser);
    free(parsing.anchors.data);
    return good;
}

void document_free(struct document *document)
{
    fy_diag_destroy(document->faults);
    fy_token_iter_destroy(document->pieces);
    free(document->nodes.data);
    free(document->words.data);
}
