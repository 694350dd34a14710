/* The report is kept as its JSON, and the targets and the table are made from that alone. */
#ifndef RIDL_BENCH_REPORT_FIELDS_H
#define RIDL_BENCH_REPORT_FIELDS_H

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* 0 if it is absent. */
static inline double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline double item_at(const json_t *numbers, size_t index)
{
    return json_number_value(json_array_get(numbers, index));
}

/* "" if it is absent. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline bool text_is(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_at(object, key), text) == 0;
}

static inline bool true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

#endif
