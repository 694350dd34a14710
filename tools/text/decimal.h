/* A float as the fewest decimal digits that read back the same, which printf has no format for. */
#ifndef RIDL_TOOLS_TEXT_DECIMAL_H
#define RIDL_TOOLS_TEXT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* digits * 10^exponent. Only zero has digits that end in 0. */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* `value` is finite, and its sign is ignored. With `is_narrow` it is a float32's. */
struct decimal shortest_decimal(double value, bool is_narrow);

#endif
