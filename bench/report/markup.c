#include "bench/report/markup.h"

#include <stdarg.h>
#include <string.h>

static void put_text(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, file); /* XML forbids controls */
    }
}

void markup(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%' || *++format == '%')
            fputc(*format, file);
        else if (*format == 's')
            put_text(file, va_arg(arguments, const char *));
        else
            fprintf(file, "%g", va_arg(arguments, double));
    }
    va_end(arguments);
}
