#include "tests/tools/tool.h"
#include "tools/text/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool reads_as(const char *text, double value, bool is_narrow)
{
    return (is_narrow ? strtof(text, NULL) : strtod(text, NULL)) == value;
}

/* glibc rounds correctly, so its digits are the nearest of their length. */
static void check_against_printf(double value, bool is_narrow)
{
    char ours[40], theirs[40];
    struct decimal decimal = shortest_decimal(value, is_narrow);
    int length = snprintf(NULL, 0, "%" PRIu64, decimal.digits);
    snprintf(ours, sizeof ours, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    snprintf(theirs, sizeof theirs, "%.*e", length - 1, value);
    bool is_right =
        reads_as(ours, value, is_narrow) &&
        (!reads_as(theirs, value, is_narrow) || strtold(ours, NULL) == strtold(theirs, NULL));
    snprintf(theirs, sizeof theirs, "%.*e", length - 2, value);
    if (!is_right || (length > 1 && reads_as(theirs, value, is_narrow)))
        cr_assert_fail("%a became %s", value, ours);
}

static void check_both_widths(double value)
{
    check_against_printf(value, false);
    if (isfinite((float)value))
        check_against_printf((float)value, true);
}

Test(decimal, digits_read_back_and_are_the_fewest_and_the_nearest)
{
    for (int exponent = -1074; exponent < 1024; exponent++) {
        double power = ldexp(1, exponent);
        check_both_widths(power);
        check_both_widths(nextafter(power, 0));
        check_both_widths(nextafter(power, INFINITY));
    }
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 20000; i++) {
        check_both_widths(ldexp(erand48(seed) + erand48(seed) / 0x1p40, i % 140 - 75));
        check_both_widths(i / pow(10, i % 15));
    }
}
