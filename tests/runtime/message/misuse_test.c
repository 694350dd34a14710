#include "tests/runtime/message/loop.h"

LOOP_SUITE(misuse);

Test(misuse, a_handle_from_another_message_gives_a_reason_and_no_bytes)
{
    const trial_Whole *in = deliver(loan(0));
    trial_Whole *out = loan(0);
    assert_null(ridl_string(out, &in->greeting), "another message");
    memcpy((void *)out, in, sizeof *out);
    assert_null(ridl_string(out, &out->greeting), "another message");
    assert_null(ridl_wstring(out, &out->wide), "another message");
    assert_null(ridl_items(out, &out->words), "another message");

    trial_Whole *third = loan(0);
    assert_status(ridl_copy(third, &third->part, out, &out->part), RIDL_INVALID, "another message");
    assert_unsendable(third, RIDL_INVALID, "another message");
    assert_status(ridl_truncate(out, &out->words, 1), RIDL_INVALID, "another message");
    assert_unsendable(out, RIDL_INVALID, "another message");
}

Test(misuse, a_handle_from_an_earlier_loan_of_the_same_memory_is_foreign)
{
    trial_Whole *first = loan(0);
    ridl_str kept = first->greeting;
    assert_ok(trial_whole_discard(loop.publisher, first));
    trial_Whole *second = loan(0);
    assert_true(second == first);
    assert_null(ridl_string(second, &kept), "another message");
}

Test(misuse, building_needs_a_handle_of_that_message)
{
    trial_Whole *out = loan(0), *other = loan(0);
    assert_status(ridl_set_string(out, &other->greeting, "x"), RIDL_INVALID, "no such part");
    assert_status(ridl_copy(out, &other->part, out, &out->part), RIDL_INVALID, "no such part");
    assert_null(ridl_alloc(out, &other->bytes, 1), "no such part");
    assert_null(ridl_alloc_items(out, &out->greeting, 1), "no such part");
    assert_unsendable(out, RIDL_INVALID, "no such part");
    const trial_Whole *in = deliver(other);
    assert_text(in, &in->greeting, "hello");
}

Test(misuse, building_needs_a_whole_message_on_loan)
{
    trial_Whole *out = loan(0);
    assert_status(ridl_set_string(&out->part, &out->part.name, "x"), RIDL_INVALID, "whole message");
    assert_null(ridl_string(&out->part, &out->part.name), "whole message");
    assert_ok(trial_whole_publish(loop.publisher, out));
    assert_status(ridl_set_string(out, &out->greeting, "late"), RIDL_INVALID, "on loan");
    out = loan(0);
    assert_ok(trial_whole_discard(loop.publisher, out));
    assert_null(ridl_alloc(out, &out->bytes, 1), "on loan");
}

Test(misuse, null_text_is_not_taken_for_empty)
{
    trial_Whole *out = loan(0);
    assert_ok(ridl_set_string_n(out, &out->greeting, NULL, 0));
    assert_status(ridl_set_string(out, &out->greeting, NULL), RIDL_INVALID, "NULL");
    assert_unsendable(out, RIDL_INVALID, NULL);
}

Test(misuse, a_loan_and_a_hold_each_end_once)
{
    trial_Whole *out = loan(0);
    const trial_Whole *in = deliver(out);
    assert_unsendable(out, RIDL_INVALID, "already sent");
    assert_ok(trial_whole_release(loop.subscriber, in));
    assert_status(trial_whole_release(loop.subscriber, in), RIDL_INVALID, "already released");
    assert_equal(ridl_info(loop.subscriber, in).sequence, 0);
}

Test(misuse, a_message_goes_back_only_to_its_own_endpoint)
{
    const trial_Whole *in = deliver(loan(0));
    trial_whole_publisher *publisher;
    trial_whole_subscriber *subscriber;
    assert_ok(trial_whole_provide(open_node("other"), NULL, &publisher));
    assert_ok(trial_whole_connect(loop.node, "loop", NULL, &subscriber));
    assert_status(trial_whole_publish(publisher, loan(0)), RIDL_INVALID, "another's");
    assert_status(trial_whole_release(subscriber, in), RIDL_INVALID, "another's");
    assert_status(ridl_loan((ridl_publisher *)subscriber, 0, &(void *){NULL}), RIDL_INVALID,
                  "another kind");
    assert_equal(ridl_info(loop.subscriber, in).sequence, 1);
}

Test(misuse, null_arguments_are_refused_or_ignored)
{
    const ridl_contract *contract = &trial_whole_contract;
    ridl_publisher *publisher;
    trial_Whole *out = loan(0);
    assert_status(ridl_node_open("x", NULL, NULL), RIDL_INVALID, "NULL");
    assert_status(ridl_provide_publisher(NULL, contract, NULL, &publisher), RIDL_INVALID, "NULL");
    assert_status(ridl_provide_publisher(loop.node, NULL, NULL, &publisher), RIDL_INVALID, "NULL");
    assert_status(ridl_provide_publisher(loop.node, contract, NULL, NULL), RIDL_INVALID, "NULL");
    assert_status(ridl_connect_subscriber(loop.node, contract, NULL, NULL, NULL), RIDL_INVALID,
                  "NULL");
    assert_status(ridl_loan(NULL, 0, &(void *){NULL}), RIDL_INVALID, "NULL");
    assert_status(ridl_take(NULL, 0, &(const void *){NULL}), RIDL_INVALID, "NULL");
    assert_status(ridl_publish(NULL, out), RIDL_INVALID, "NULL");
    assert_status(ridl_discard(NULL, out), RIDL_INVALID, "NULL");
    assert_status(ridl_release(NULL, out), RIDL_INVALID, "NULL");
    assert_status(ridl_wait_for_peers(NULL, 1, 0), RIDL_INVALID, "NULL");
    assert_status(trial_whole_publish(loop.publisher, NULL), RIDL_INVALID, NULL);
    assert_status(trial_whole_release(loop.subscriber, NULL), RIDL_INVALID, NULL);
    assert_status(ridl_set_string(NULL, &out->greeting, "x"), RIDL_INVALID, NULL);
    assert_status(ridl_set_string(out, NULL, "x"), RIDL_INVALID, NULL);
    assert_status(ridl_copy(out, out, NULL, out), RIDL_INVALID, NULL);
    assert_null(ridl_clone_message(NULL), "NULL");
    assert_equal(ridl_info(loop.subscriber, NULL).sequence + ridl_info(NULL, out).sequence, 0);
    assert_true(!*ridl_channel(NULL) && !*ridl_transport(NULL) && !ridl_peer_count(NULL));
    ridl_free(NULL);
    ridl_close(NULL);
    ridl_node_close(NULL);
}

Test(misuse, a_null_place_for_the_message_is_refused)
{
    assert_status(ridl_loan((ridl_publisher *)loop.publisher, 0, NULL), RIDL_INVALID, "NULL");
    assert_status(ridl_take((ridl_subscriber *)loop.subscriber, 0, NULL), RIDL_INVALID, "NULL");
}
