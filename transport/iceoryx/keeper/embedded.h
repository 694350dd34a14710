/* Files that the keeper carries within itself, so that it is one file to install and to find. */
#ifndef RIDL_KEEPER_EMBEDDED_H
#define RIDL_KEEPER_EMBEDDED_H

#include <stdint.h>

/* Defines the bytes `name` and their count `name_size`. */
#define EMBED_FILE(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n"                              \
            "1: .balign 4\n" #name "_size: .long 1b - " #name "\n"                                 \
            ".popsection");                                                                        \
    extern const char(name)[] __attribute__((visibility("hidden")));                               \
    extern const uint32_t name##_size __attribute__((visibility("hidden")))

#endif
