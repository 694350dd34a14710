/* UTF-8 whatever the locale, which the C library's conversions follow. */
#ifndef RIDLC_SCHEMA_UTF8_H
#define RIDLC_SCHEMA_UTF8_H

#include <stdbool.h>
#include <stdint.h>
#include <uchar.h>

#define UTF8_REPLACEMENT "\xef\xbf\xbd"
#define UTF8_INVALID UINT32_MAX

static inline bool utf8_continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Steps over one character of a zero-ended string, or over one byte that begins none. */
static inline uint32_t utf8_next(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)*(*text)++;
    if (code < 0x80)
        return code;
    if (code < 0xc0 || code > 0xf4)
        return UTF8_INVALID;
    int more = 1 + (code >= 0xe0) + (code >= 0xf0);
    code &= 0x3fU >> more;
    for (int i = 0; i < more; i++) {
        if (!utf8_continues((*text)[i]))
            return UTF8_INVALID;
        code = code << 6 | ((*text)[i] & 0x3f);
    }
    if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return UTF8_INVALID;
    *text += more;
    return code;
}

/* Gives the number of bytes. */
static inline size_t utf8_encode(uint32_t code, char bytes[4])
{
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = more; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(more ? 0xff80U >> more | code : code);
    return more + 1;
}

/* Steps over one character of valid UTF-16. */
static inline uint32_t utf16_next(const char16_t **text)
{
    uint32_t code = *(*text)++;
    if (code >= 0xd800 && code < 0xdc00)
        code = 0x10000 + ((code - 0xd800) << 10) + (*(*text)++ - 0xdc00U);
    return code;
}

/* The length of the blank at `text`, or 0. Web pages and Chinese input methods give the last two.
 */
static inline int utf8_blank(const char *text)
{
    const char *after = text;
    uint32_t code = utf8_next(&after);
    bool blank = code == ' ' || code == '\t' || code == '\f' || code == 0xa0 || code == 0x3000;
    return blank ? (int)(after - text) : 0;
}

static inline const char *utf8_skip_blanks(const char *text)
{
    while (utf8_blank(text))
        text += utf8_blank(text);
    return text;
}

#endif
