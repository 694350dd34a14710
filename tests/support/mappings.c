#include "tests/support/mappings.h"

#include "tests/support/checks.h"

#include <inttypes.h>
#include <stdio.h>

struct mapping {
    uintptr_t start, end;
    struct mapped_byte first;
};

/* Closes the file at its end. */
static bool read_mapping(FILE *maps, struct mapping *mapping)
{
    char line[512];
    *mapping = (struct mapping){0};
    if (!fgets(line, sizeof line, maps)) {
        fclose(maps);
        return false;
    }
    sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64 " %*s %" SCNu64 " %127[^\n]",
           &mapping->start, &mapping->end, mapping->first.permissions, &mapping->first.offset,
           &mapping->first.inode, mapping->first.path);
    return true;
}

struct mapped_byte mapping_of(const void *address)
{
    struct mapped_byte found = {0};
    struct mapping mapping;
    for (FILE *maps = fopen("/proc/self/maps", "re"); read_mapping(maps, &mapping);) {
        if (mapping.start <= (uintptr_t)address && (uintptr_t)address < mapping.end) {
            found = mapping.first;
            found.offset += (uintptr_t)address - mapping.start;
        }
    }
    assert_true(*found.permissions);
    return found;
}

size_t mapped_size(const char *permissions)
{
    size_t size = 0;
    struct mapping mapping;
    for (FILE *maps = fopen("/proc/self/maps", "re"); read_mapping(maps, &mapping);)
        if (strcmp(mapping.first.permissions, permissions) == 0)
            size += mapping.end - mapping.start;
    return size;
}
