/* Booleans, integers and floats, to text and back without loss. */
#ifndef RIDL_TOOLS_TEXT_NUMBER_H
#define RIDL_TOOLS_TEXT_NUMBER_H

#include "tools/text/text.h"

enum syntax {
    SYNTAX_JSON,
    SYNTAX_YAML
};

struct number_type {
    const char *name;
    int64_t least; /* both are 0 for a float */
    uint64_t most;
};

const struct number_type *number_type(ridl_item item);

void number_write(struct text *text, const ridl_field *field, const void *place,
                  enum syntax syntax);

/* Stores `field->item_size` bytes at `place`, or says what is wrong with `word`. */
bool number_read(const ridl_field *field, const char *word, void *place,
                 char error[TEXT_ERROR_SIZE]);

#endif
