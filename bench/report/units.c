#include "bench/report/units.h"

#include "bench/report/fields.h"

#include <stdarg.h>
#include <stdio.h>

struct cell cell_of(const char *format, ...)
{
    struct cell cell;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell.text, sizeof cell.text, format, arguments);
    va_end(arguments);
    return cell;
}

/* To three digits, in the first of four units in which it is below a thousand. */
static struct cell scaled(double value, double step, const char *const units[4])
{
    int unit = 0;
    for (; value >= 999.5 && unit < 3; unit++)
        value /= step;
    return cell_of("%.*g %s", value < 1 ? 2 : 3, value, units[unit]);
}

struct cell bytes_cell(double bytes)
{
    return scaled(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB"});
}

struct cell time_cell(double ns)
{
    return scaled(ns, 1000, (const char *const[]){"ns", "us", "ms", "s"});
}

struct cell percent_cell(double percent)
{
    return cell_of("%.*f%%", percent < 10 ? 2 : 0, percent);
}

struct cell rate_cell(double per_second)
{
    return scaled(per_second, 1000, (const char *const[]){"/s", "k/s", "M/s", "G/s"});
}

struct cell count_cell(double count)
{
    return cell_of("%.0f", count);
}

struct cell cell_at(const json_t *object, const char *key, struct cell (*format)(double))
{
    return json_object_get(object, key) ? format(number_at(object, key)) : cell_of("-");
}
