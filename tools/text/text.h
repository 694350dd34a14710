/* Any message as JSON or YAML, by its descriptors; <tools/text/reader.h> is the way back.
 *
 * The text is UTF-8, safe for a terminal, and the same in every locale. docs/ridl.md has its rules.
 * Nothing blocks, and nothing is shared between threads but what they pass in. */
#ifndef RIDL_TOOLS_TEXT_TEXT_H
#define RIDL_TOOLS_TEXT_TEXT_H

#include <ridl/descriptor.h>

enum {
    TEXT_ERROR_SIZE = 768
};

/* Starts as all zeros; the caller frees `data`, which no zero ends. Calls append to it. To use it
 * again, set `length` to 0. */
struct text {
    char *data;
    size_t length, capacity;
    bool failed; /* memory ran out, so some text is missing */
};

void text_add(struct text *text, const char *words);
__attribute__((format(printf, 2, 3))) void text_printf(struct text *text, const char *format, ...);

/* A JSON string, or {"base64":"..."} if the bytes are not UTF-8. */
void text_add_json_string(struct text *text, const char *string);

/* False for control characters, and for those that hide or reorder text. */
bool text_is_visible(uint32_t code);

/* A message, or a part of one. */
struct text_value {
    const void *message; /* loaned, taken or cloned */
    ridl_field field;    /* its shape and type */
    const char *place;
};

struct text_value text_message(const ridl_type *type, const void *message);

/* Narrows a value to a path such as "poses[2].position". With a NULL message this only checks the
 * path against the type. */
bool text_select(struct text_value *value, const char *path, char error[TEXT_ERROR_SIZE]);

/* One line, with no newline. */
void text_add_json(struct text *text, struct text_value value);

/* Whole lines. An array is cut after `most_items`, which may be SIZE_MAX. */
void text_add_yaml(struct text *text, struct text_value value, size_t most_items);

/* The JSON Schema of a role that the contract has, with its @desc texts. One line. */
void text_add_json_schema(struct text *text, const ridl_contract *contract, ridl_role role);

#endif
