/* What the fuzzers share. */
#ifndef RIDL_TESTS_FUZZ_FUZZ_H
#define RIDL_TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
__attribute__((noreturn)) void fuzz_fail(const char *condition, const char *file, int line);

/* An input that is read as a series of choices. Past its end it gives zeros. */
struct script {
    const uint8_t *next;
    size_t left;
};

void script_read(struct script *script, void *bytes, size_t size);

/* Below `count`, which is at most 256. */
unsigned script_choose(struct script *script, size_t count);
#define SCRIPT_PICK(script, array) (array)[script_choose(script, sizeof(array) / sizeof *(array))]

/* Overwrites a few runs of these bytes, or none. False if none. */
bool script_spoil(struct script *script, void *bytes, size_t size);

/* Equal before and after an input that leaks no descriptor. */
size_t count_open_fds(void);

#endif
