/* Users' text, made safe to show in a terminal or in a comment. */
#ifndef RIDLC_VISIBLE_H
#define RIDLC_VISIBLE_H

#include "ridlc/schema/arena.h"

#include <stdint.h>

/* False for control characters, for those that hide or reorder text, and for UTF8_INVALID. */
bool is_visible(uint32_t code);

/* With <U+001B> or <FF> for whatever is not visible, and a space for a tab. */
char *visible_text(arena *memory, const char *text, size_t length);

#endif
