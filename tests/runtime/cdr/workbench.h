/* One type at a time, with a codec and a publisher to take loans from. */
#ifndef RIDL_TESTS_RUNTIME_CDR_WORKBENCH_H
#define RIDL_TESTS_RUNTIME_CDR_WORKBENCH_H

#include "tests/runtime/contracts/dynamic.h"

#include <stdio.h>
#include <stdlib.h>

#define RULE "================================================================================\n"
#define CDR_SUITE(name) TestSuite(name, .init = fixture_open, .fini = workbench_close)

extern struct workbench {
    const ridl_contract *contract;
    const ridl_type *type;
    ridl_codec *codec;
    ridl_publisher *publisher;
    ridl_heap_message heap;
} bench;

struct bytes {
    unsigned char *data;
    size_t size;
};

/* Each replaces the type before it. The first takes `type` over; the second defines p/msg/T. */
void use_type(const ridl_type *type);
void use_definition(const char *text);
void workbench_close(void);

void *loan(size_t room);

/* In memory of its exact size, which lasts until the next call. */
struct bytes encoded(const void *message);

/* Into `bench.heap`. */
ridl_status decode(struct bytes payload);

#endif
