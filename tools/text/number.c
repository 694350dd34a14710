#include "tools/text/number.h"

#include "tools/text/buffer.h"
#include "tools/text/decimal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <threads.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow number is a wide one's start");

enum {
    LONGEST_NUMBER = 32
};

const struct number_type *number_type(ridl_item item)
{
    static const struct number_type types[] = {
        [RIDL_ITEM_BOOL] = {"bool", 0, 1},
        [RIDL_ITEM_BYTE] = {"byte", 0, UINT8_MAX},
        [RIDL_ITEM_CHAR] = {"char", 0, UINT8_MAX},
        [RIDL_ITEM_INT8] = {"int8", INT8_MIN, INT8_MAX},
        [RIDL_ITEM_UINT8] = {"uint8", 0, UINT8_MAX},
        [RIDL_ITEM_INT16] = {"int16", INT16_MIN, INT16_MAX},
        [RIDL_ITEM_UINT16] = {"uint16", 0, UINT16_MAX},
        [RIDL_ITEM_INT32] = {"int32", INT32_MIN, INT32_MAX},
        [RIDL_ITEM_UINT32] = {"uint32", 0, UINT32_MAX},
        [RIDL_ITEM_INT64] = {"int64", INT64_MIN, INT64_MAX},
        [RIDL_ITEM_UINT64] = {"uint64", 0, UINT64_MAX},
        [RIDL_ITEM_FLOAT32] = {"float32", 0, 0},
        [RIDL_ITEM_FLOAT64] = {"float64", 0, 0},
    };
    return &types[item];
}

/* A float of either width. */
union real {
    uint64_t bits;
    float narrow;
    double wide;
};

static double real_value(union real real, size_t size)
{
    return size == sizeof(float) ? real.narrow : real.wide;
}

/* A NaN may carry data, as a point cloud's packed colours do. */
static void write_special(struct text *text, union real real, size_t size, enum syntax syntax)
{
    static const char *const words[][3] = {
        [SYNTAX_JSON] = {"\"NaN\"", "\"Infinity\"", "\"-Infinity\""},
        [SYNTAX_YAML] = {".nan", ".inf", "-.inf"}};
    double value = real_value(real, size);
    uint64_t payload = real.bits & (size == sizeof(float) ? 0x3fffff : 0x7ffffffffffff);
    if (payload)
        text_printf(text, "\"NaN(%#" PRIx64 ")\"", real.bits);
    else
        text_add(text, words[syntax][isnan(value) ? 0 : value > 0 ? 1 : 2]);
}

/* Gives their start. */
static char *digits_before(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

/* Always with a point, by which YAML 1.1 knows a float. */
static void write_real(struct text *text, double value, size_t size)
{
    struct decimal decimal = shortest_decimal(value, size == sizeof(float));
    char zeros[2 * LONGEST_NUMBER], *end = zeros + LONGEST_NUMBER;
    memset(zeros, '0', sizeof zeros);
    char *first = digits_before(end, decimal.digits);
    int power = (int)(end - first) - 1 + decimal.exponent;
    bool is_plain = power >= -4 && power < 16;
    char *point = is_plain ? end + decimal.exponent : first + 1;
    first = MIN(first, point - 1);
    end = MAX(end, point + 1);
    if (signbit(value))
        *--first = '-';
    text_append(text, first, (size_t)(point - first));
    text_put(text, '.');
    text_append(text, point, (size_t)(end - point));
    if (!is_plain)
        text_printf(text, "e%+03d", power);
}

static void write_integer(struct text *text, uint64_t bits, const struct number_type *type)
{
    char digits[LONGEST_NUMBER], *end = digits + sizeof digits;
    bool is_negative = bits > type->most;
    char *start = digits_before(end, is_negative ? -bits & (type->most << 1 | 1) : bits);
    if (is_negative)
        *--start = '-';
    text_append(text, start, (size_t)(end - start));
}

void number_write(struct text *text, const ridl_field *field, const void *place, enum syntax syntax)
{
    union real real = {0};
    memcpy(&real, place, field->item_size);
    if (field->item == RIDL_ITEM_BOOL)
        text_add(text, real.bits ? "true" : "false");
    else if (number_type(field->item)->most)
        write_integer(text, real.bits, number_type(field->item));
    else if (isfinite(real_value(real, field->item_size)))
        write_real(text, real_value(real, field->item_size), field->item_size);
    else
        write_special(text, real, field->item_size, syntax);
}

enum verdict {
    VERDICT_GOOD,
    VERDICT_MALFORMED,
    VERDICT_OUT_OF_RANGE,
    VERDICT_FRACTION,
    VERDICT_OCTAL
};

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", 0); /* glibc has it ready, so this cannot fail */
}

static enum verdict read_bool(const char *word, uint64_t *bits)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        *bits = i % 2;
        if (strcasecmp_l(word, words[i], c_locale) == 0)
            return VERDICT_GOOD;
    }
    return VERDICT_MALFORMED;
}

static enum verdict read_real(const char *word, size_t size, union real *real)
{
    char *end;
    if (strncmp(word, "NaN(0x", 6) == 0) {
        real->bits = strtoull(word + 4, &end, 16);
        bool fits = size == sizeof(double) || real->bits <= UINT32_MAX;
        return fits && strcmp(end, ")") == 0 && isnan(real_value(*real, size)) ? VERDICT_GOOD
                                                                               : VERDICT_MALFORMED;
    }
    bool is_negative = *word == '-';
    word += is_negative || *word == '+';
    word += *word == '.' && isalpha_l((unsigned char)word[1], c_locale); /* .inf, .nan */
    if (*word != '.' && !isalnum_l((unsigned char)*word, c_locale))
        return VERDICT_MALFORMED;
    errno = 0;
    if (size == sizeof(float))
        real->narrow = strtof_l(word, &end, c_locale);
    else
        real->wide = strtod_l(word, &end, c_locale);
    real->bits |= (uint64_t)is_negative << (8 * size - 1);
    if (*end)
        return VERDICT_MALFORMED;
    return errno && isinf(real_value(*real, size)) ? VERDICT_OUT_OF_RANGE : VERDICT_GOOD;
}

static enum verdict read_integer(const char *word, const struct number_type *type, uint64_t *bits)
{
    bool is_negative = *word == '-';
    word += is_negative || *word == '+';
    int base = *word != '0'     ? 10
               : word[1] == 'x' ? 16
               : word[1] == 'o' ? 8
               : word[1] == 'b' ? 2
                                : 10;
    const char *digits = base == 10 ? word : word + 2;
    if (!isxdigit((unsigned char)*digits))
        return VERDICT_MALFORMED;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, base);
    bool is_huge = errno;
    if (*end) { /* 2.0 or 1e3; a long double holds any 64-bit integer */
        long double real = strtold_l(word, &end, c_locale);
        if (*end)
            return VERDICT_MALFORMED;
        if (real != floorl(real))
            return VERDICT_FRACTION;
        is_huge = real > UINT64_MAX;
        magnitude = is_huge ? 0 : (uint64_t)real;
    } else if (base == 10 && *word == '0' && magnitude > 7) {
        return VERDICT_OCTAL;
    }
    *bits = is_negative ? -magnitude : magnitude;
    return is_huge || magnitude > (is_negative ? -(uint64_t)type->least : type->most)
               ? VERDICT_OUT_OF_RANGE
               : VERDICT_GOOD;
}

static void explain(enum verdict verdict, const struct number_type *type, const char *word,
                    char *error)
{
    size_t length = (size_t)snprintf(error, TEXT_ERROR_SIZE, "'%.60s' ", word);
    char *rest = error + length;
    size_t size = TEXT_ERROR_SIZE - length;
    if (verdict == VERDICT_OUT_OF_RANGE && type->most)
        snprintf(rest, size, "is out of range: %s is from %" PRId64 " to %" PRIu64, type->name,
                 type->least, type->most);
    else if (verdict == VERDICT_OUT_OF_RANGE)
        snprintf(rest, size, "is out of range for %s", type->name);
    else if (verdict == VERDICT_FRACTION)
        snprintf(rest, size, "is not a whole number, as %s needs", type->name);
    else if (verdict == VERDICT_OCTAL)
        snprintf(rest, size, "is octal to some; drop the leading 0, or write 0o");
    else if (type->most == 1)
        snprintf(rest, size, "is neither true nor false");
    else
        snprintf(rest, size, "is not a number%s",
                 strchr(word, ',') ? "; write it with no comma, as in 1234.5" : "");
}

bool number_read(const ridl_field *field, const char *word, void *place,
                 char error[TEXT_ERROR_SIZE])
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, make_c_locale);

    char joined[2 * LONGEST_NUMBER] = ""; /* 1_000 */
    if (strchr(word, '_') && strlen(word) < sizeof joined)
        for (size_t from = 0, to = 0; word[from]; from++)
            if (word[from] != '_' || from == 0)
                joined[to++] = word[from];
    const char *digits = *joined ? joined : word;

    const struct number_type *type = number_type(field->item);
    union real real = {0};
    enum verdict verdict = field->item == RIDL_ITEM_BOOL ? read_bool(word, &real.bits)
                           : type->most                  ? read_integer(digits, type, &real.bits)
                                        : read_real(digits, field->item_size, &real);
    if (verdict == VERDICT_GOOD)
        memcpy(place, &real, field->item_size);
    else
        explain(verdict, type, word, error);
    return verdict == VERDICT_GOOD;
}
