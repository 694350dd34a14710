/* A stream of trial/msg/Whole, which has every kind of field, from this process to itself. */
#ifndef RIDL_TESTS_RUNTIME_MESSAGE_LOOP_H
#define RIDL_TESTS_RUNTIME_MESSAGE_LOOP_H

#include "tests/runtime/fixture.h"
#include "trial/whole.h"

#define LOOP_SUITE(name) TestSuite(name, .init = loop_open, .fini = fixture_close)

#define assert_text(message, handle, text) cr_assert_str_eq(ridl_string(message, handle), text)
#define assert_null(call, words) assert_status((call) ? RIDL_OK : RIDL_INVALID, RIDL_INVALID, words)

extern struct loop {
    ridl_node *node;
    trial_whole_publisher *publisher;
    trial_whole_subscriber *subscriber;
} loop;

void loop_open(void);

trial_Whole *loan(size_t room);

/* Publishes the loan and takes it. */
const trial_Whole *deliver(trial_Whole *message);

/* Publishing the loan must fail so, and send nothing. */
void assert_unsendable(trial_Whole *message, ridl_status status, const char *words);

#endif
