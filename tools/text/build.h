/* From a document to a message. */
#ifndef RIDL_TOOLS_TEXT_BUILD_H
#define RIDL_TOOLS_TEXT_BUILD_H

#include "tools/text/document.h"

/* With a NULL loan it only checks the document. A fault is left in the document's `error`. */
bool build_message(struct document *document, const ridl_type *type, void *loan, int64_t now,
                   size_t *room);

#endif
