/* This process's shared memory, as the kernel sees it. */
#ifndef RIDL_TESTS_SUPPORT_MAPPINGS_H
#define RIDL_TESTS_SUPPORT_MAPPINGS_H

#include <stddef.h>
#include <stdint.h>

struct mapped_byte {
    uint64_t inode;
    uint64_t offset; /* in that file */
    char permissions[5];
    char path[128];
};

struct mapped_byte mapping_of(const void *address);

/* The total size of the mappings with these permissions: "r--s" for readers, "rw-s" for writers. */
size_t mapped_size(const char *permissions);

#endif
