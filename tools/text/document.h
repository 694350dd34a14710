/* One YAML or JSON document, as a tree. It is far smaller and quicker to make than libfyaml's own,
 * which matters for a scan's thousands of numbers. */
#ifndef RIDL_TOOLS_TEXT_DOCUMENT_H
#define RIDL_TOOLS_TEXT_DOCUMENT_H

#include "tools/text/text.h"

/* Ends a line of the source, and is not counted in line numbers. */
#define DOCUMENT_SOFT_BREAK "\r "

enum {
    DOCUMENT_DEEPEST = 256 /* a list and a mapping for each level of the deepest type, and more */
};

enum node_kind {
    NODE_PLAIN, /* a scalar with no quotes and no tag */
    NODE_QUOTED,
    NODE_LIST,
    NODE_MAPPING, /* keys and values in turn */
    NODE_ALIAS
};

/* A node's children follow it. */
struct node {
    enum node_kind kind;
    uint32_t line;
    uint32_t count; /* of children, or of a scalar's bytes */
    uint32_t span;  /* nodes from this one to its next sibling */
    size_t at;      /* a scalar's place in `words`; the index of an alias's node */
};

/* Starts as all zeros. */
struct document {
    struct text nodes;
    struct text words; /* each ended by a zero */
    struct fy_diag *faults;
    struct fy_token_iter *pieces;
    char error[TEXT_ERROR_SIZE];
};

/* Replaces the tree. `source` is UTF-8, and begins at `first_line` of its file. */
bool document_parse(struct document *document, const char *source, size_t size,
                    uint32_t first_line);
void document_free(struct document *document);

static inline const struct node *document_root(const struct document *document)
{
    return (const struct node *)document->nodes.data;
}

static inline const struct node *node_resolved(const struct document *document,
                                               const struct node *node)
{
    return node->kind == NODE_ALIAS ? document_root(document) + node->at : node;
}

static inline const char *node_word(const struct document *document, const struct node *node)
{
    return node->kind <= NODE_QUOTED ? document->words.data + node->at : "";
}

#endif
