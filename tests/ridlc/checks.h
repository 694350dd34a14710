/* Scratch folders, commands and comparisons for the suites of ridlc. Each test is its own process,
 * and whatever these calls give lasts until its end. */
#ifndef TESTS_RIDLC_CHECKS_H
#define TESTS_RIDLC_CHECKS_H

#include "ridlc/schema/unit.h"

#include <criterion/criterion.h>

#define CATALOG TEST_SOURCE_DIR "/ridlc/catalog"
#define SAMPLES TEST_SOURCE_DIR "/tests/ridlc/samples"
#define RIDLC "'" TEST_BINARY_DIR "/bin/ridlc' "
#define RIDL_INCLUDES                                                                              \
    "-I'" TEST_SOURCE_DIR "/ridlc/schema/include' -I'" TEST_SOURCE_DIR                             \
    "/runtime/include' -I'" TEST_SOURCE_DIR "/transport/include'"
#define INTERFACE_FILES "/usr/share/test_interface_files"
#define RULE "================================================================================\n"

#define SCRATCH_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)

/* Makes an empty folder the current one. */
void enter_scratch(void);
void leave_scratch(void);

PRINTF_LIKE(1, 2) char *format(const char *pattern, ...);
char *repeated(const char *text, size_t times);
char *joined(const char *const *pieces);

/* Creates the folders on the way. */
void write_bytes(const char *path, const char *bytes, size_t length);
void write_file(const char *path, const char *text);
char *read_file(const char *path);
bool exists(const char *path);

/* Runs a shell command, which must exit with `status`, and gives both its outputs. */
PRINTF_LIKE(2, 3) char *run(int status, const char *pattern, ...);

schema_store *new_store(bool lenient);
schema_store *catalog_store(bool lenient);

/* One a line: "3:7: error: message (suggestion)". */
char *reports_of(const schema_store *store);

const ridl_type *must_find_type(schema_store *store, const char *name);
const ridl_contract *must_find_contract(schema_store *store, const char *id);

void expect_text(const char *text, const char *part);
void expect_no_text(const char *text, const char *part);

/* Compare every member, at any depth. */
void expect_same_type(const ridl_type *a, const ridl_type *b);
void expect_same_contract(const ridl_contract *a, const ridl_contract *b);

/* From their texts alone, in a strict store with no search path. */
void expect_type_rebuilds(const ridl_type *type);
void expect_contract_rebuilds(const ridl_contract *contract);
/* Builds what was added, and gives how many units it has so checked, in both encodings. */
size_t expect_all_rebuild(schema_store *store);

/* A file that includes all the folder's headers has no warning as C11 or C++17, in gcc or clang. */
void expect_headers_compile(const char *folder);

#endif
