#include "ridlc/visible.h"

#include "ridlc/schema/utf8.h"

bool is_visible(uint32_t code)
{
    static const uint32_t hidden[][2] = {
        {0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},   {0x200b, 0x200f},
        {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}, {UTF8_INVALID, UTF8_INVALID},
    };
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        if (code >= hidden[i][0] && code <= hidden[i][1])
            return false;
    return true;
}

char *visible_text(arena *memory, const char *text, size_t length)
{
    strbuf shown = {.data = arena_alloc(memory, length + 1), .capacity = length + 1};
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        uint32_t code = utf8_next(&at);
        if (is_visible(code))
            strbuf_add(memory, &shown, start, (size_t)(at - start));
        else if (code == '\t')
            strbuf_add(memory, &shown, " ", 1);
        else if (code == UTF8_INVALID)
            strbuf_printf(memory, &shown, "<%02X>", (unsigned char)*start);
        else
            strbuf_printf(memory, &shown, "<U+%04X>", code);
    }
    return shown.data;
}
