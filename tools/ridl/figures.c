#include "tools/ridl/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static struct figure scaled(double value, const char *const *prefixes, const char *unit)
{
    struct figure figure = {"-"};
    if (isnan(value))
        return figure;
    for (; fabs(value) >= 999.5 && prefixes[1]; prefixes++)
        value /= 1000;
    int decimals = fabs(value) >= 99.95 || value == 0 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(figure.text, sizeof figure.text, "%.*f %s%s", decimals, value, *prefixes, unit);
    return figure;
}

struct figure figure_in(const char *unit, double value)
{
    return scaled(value, (const char *const[]){"", "k", "M", "G", "T", NULL}, unit);
}

struct figure figure_of_time(double nanoseconds)
{
    return scaled(nanoseconds, (const char *const[]){"n", "u", "m", "", NULL}, "s");
}

struct figure figure_of_count(int64_t count)
{
    struct figure figure = figure_in("", count < 0 ? NAN : (double)count);
    if (count >= 0 && count < 1000000)
        snprintf(figure.text, sizeof figure.text, "%" PRId64, count);
    return figure;
}
