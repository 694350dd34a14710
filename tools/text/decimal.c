#include "tools/text/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 uint128;

enum {
    LEAST_QUICK_EXPONENT = -86 /* it needs 5^27, the last power that fits in 64 bits */
};

/* For any value, but some twenty times slower. */
static struct decimal by_trying(double value, bool is_narrow)
{
    bool is_subnormal = value < (is_narrow ? FLT_MIN : DBL_MIN);
    int decimals = is_subnormal ? 0 : (is_narrow ? FLT_DIG : DBL_DIG) - 1;
    char text[40], *at = text;
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (decimals == (is_narrow ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG) - 1 ||
            (is_narrow ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    struct decimal decimal = {0};
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9') /* and not the locale's point */
            decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - decimals;
    for (; decimal.digits % 10 == 0; decimal.exponent++)
        decimal.digits /= 10;
    return decimal;
}

/* Of mantissa * 2^exponent. All that lies within half a step of it reads back as it, so this scales
 * that interval to whole numbers, exactly, and drops digits for as long as one stays inside. */
static struct decimal by_scaling(uint64_t mantissa, int exponent)
{
    int scale = -exponent * 30103 / 100000 + 2; /* a step becomes 10 to 100 */
    uint64_t fives = 1;
    for (int i = 0; i < scale; i++)
        fives *= 5;
    int shift = 2 - exponent - scale;
    bool ends_count = mantissa % 2 == 0; /* a tie is read as the even one */
    bool step_below_is_half = (mantissa & (mantissa - 1)) == 0;
    uint128 exact = (uint128)(4 * mantissa) * fives, half_step = (uint128)2 * fives;
    uint64_t low =
        (uint64_t)((exact - (half_step >> step_below_is_half) - ends_count) >> shift) + 1;
    uint64_t high = (uint64_t)((exact + half_step - !ends_count) >> shift);

    struct decimal decimal = {(uint64_t)(exact >> shift), -scale};
    uint128 unit = (uint128)1 << shift;
    for (; (low + 9) / 10 <= high / 10; decimal.exponent++) {
        low = (low + 9) / 10;
        high /= 10;
        decimal.digits /= 10;
        unit *= 10;
    }
    uint128 twice_rest = 2 * (exact - decimal.digits * unit);
    bool is_nearer_above = twice_rest > unit || (twice_rest == unit && decimal.digits % 2);
    decimal.digits += decimal.digits < low || (is_nearer_above && decimal.digits < high);
    return decimal;
}

struct decimal shortest_decimal(double value, bool is_narrow)
{
    if (value == 0)
        return (struct decimal){0};
    int exponent, bits = is_narrow ? FLT_MANT_DIG : DBL_MANT_DIG;
    uint64_t mantissa = (uint64_t)(frexp(fabs(value), &exponent) * (double)(UINT64_C(1) << bits));
    exponent -= bits;
    return exponent <= 0 && exponent >= LEAST_QUICK_EXPONENT ? by_scaling(mantissa, exponent)
                                                             : by_trying(fabs(value), is_narrow);
}
