#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
    abort();
}

void script_read(struct script *script, void *bytes, size_t size)
{
    size_t given = MIN(size, script->left);
    memset(bytes, 0, size);
    memcpy(bytes, script->next, given);
    script->next += given;
    script->left -= given;
}

unsigned script_choose(struct script *script, size_t count)
{
    uint8_t byte;
    script_read(script, &byte, 1);
    return (unsigned)(byte % count);
}

bool script_spoil(struct script *script, void *bytes, size_t size)
{
    bool spoilt = false;
    while (script_choose(script, 4) == 3) {
        uint16_t place;
        script_read(script, &place, sizeof place);
        size_t offset = place % size, length = script_choose(script, 256);
        unsigned char *start = (unsigned char *)bytes + offset;
        /* A few chosen bytes, or a fill that may leave a string with no end. */
        if (length < 128)
            script_read(script, start, MIN(1 + length % 8, size - offset));
        else
            memset(start, (int)script_choose(script, 256), MIN((length - 127) * 4, size - offset));
        spoilt = true;
    }
    return spoilt;
}

size_t count_open_fds(void)
{
    glob_t found;
    require(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found) == 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}
