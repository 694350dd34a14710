#include "tests/runtime/message/loop.h"

LOOP_SUITE(room);

Test(room, a_kibibyte_is_always_there_beside_the_defaults_and_the_room)
{
    char text[KIB] = "";
    memset(text, 'x', sizeof text - 1);
    for (size_t room = 0; room < 400; room += 7) {
        trial_Whole *out = loan(room);
        assert_ok(ridl_set_string(out, &out->greeting, text));
        assert_true(ridl_alloc(out, &out->bytes, room));
        assert_ok(trial_whole_publish(loop.publisher, out));
    }
}

Test(room, a_message_that_ran_out_of_room_is_never_sent)
{
    static const char text[8 * KIB];
    trial_Whole *out = loan(10);
    assert_status(ridl_set_string_n(out, &out->greeting, text, sizeof text), RIDL_NO_ROOM,
                  "'greeting' of trial/msg/Whole");
    assert_ok(ridl_set_string(out, &out->greeting, "fits"));
    assert_null(ridl_alloc(out, &out->bytes, MIB), "this one has 10");
    assert_unsendable(out, RIDL_NO_ROOM, "'greeting'");
    assert_equal(ridl_info(loop.subscriber, deliver(loan(0))).sequence, 1);
}

static void check_that_the_named_room_suffices(void)
{
    for (size_t first_try = 0; first_try < 8; first_try++) {
        for (size_t count = 20000; count < 20008; count++) {
            trial_Whole *out = loan(first_try);
            assert_null(ridl_alloc(out, &out->bytes, count), "room for ");
            const char *amount = strstr(ridl_last_error(), "room for ") + strlen("room for ");
            size_t room = strtoul(amount, NULL, 10);
            assert_true(room < count + KIB);
            assert_unsendable(out, RIDL_NO_ROOM, NULL);

            out = loan(room);
            ridl_alloc(out, &out->bytes, count);
            assert_ok(trial_whole_release(loop.subscriber, deliver(out)));
        }
    }
}

Test(room, the_room_that_a_failure_names_suffices)
{
    check_that_the_named_room_suffices();
}

Test(room, the_named_room_suffices_wherever_a_page_boundary_falls)
{
    ridl_close(loop.publisher);
    ridl_close(loop.subscriber);
    assert_ok(trial_whole_provide(loop.node, PUBLISHING(.alignment = 4096), &loop.publisher));
    assert_ok(trial_whole_connect(loop.node, NULL, NULL, &loop.subscriber));
    check_that_the_named_room_suffices();
}

Test(room, a_count_that_would_overflow_is_refused)
{
    const size_t counts[] = {UINT32_MAX / 8 + 2, UINT32_MAX, SIZE_MAX / 8 + 2, SIZE_MAX};
    for (size_t i = 0; i < COUNT(counts); i++) {
        trial_Whole *out = loan(0);
        assert_null(ridl_alloc(out, &out->reals, counts[i]), "'reals'");
        assert_true(ridl_set_string_n(out, &out->greeting, "", counts[i]) != RIDL_OK);
        assert_unsendable(out, counts[i] > UINT32_MAX ? RIDL_LIMIT : RIDL_NO_ROOM, "'reals'");
    }
}

Test(room, ridl_room_covers_any_number_of_sequences)
{
    const size_t parts = 500, numbers = 65, labels = 17;
    size_t part_defaults = sizeof "part" + RIDL_ROOM(int32_t, 3);
    trial_Whole *out = loan(RIDL_ROOM(trial_Part, parts) +
                            parts * (part_defaults + RIDL_ROOM(int32_t, numbers) +
                                     RIDL_ROOM(ridl_str, labels) + labels * sizeof "label"));
    trial_Part *part = ridl_alloc(out, &out->parts, parts);
    for (size_t i = 0; i < parts; i++, part++) {
        assert_true(ridl_alloc(out, &part->numbers, numbers));
        ridl_str *label = ridl_alloc(out, &part->labels, labels);
        for (size_t k = 0; k < labels; k++)
            assert_ok(ridl_set_string(out, label + k, "label"));
    }
    const trial_Whole *in = deliver(out);
    assert_text(in, ridl_items(in, &ridl_items(in, &in->parts)[parts - 1].labels), "label");
}

Test(room, a_loan_filled_to_its_last_byte_spoils_nothing)
{
    trial_Whole *first = loan(0), *second = loan(0);
    ridl_str *labels = ridl_alloc(first, &first->part.labels, 1);
    for (uint8_t *byte; (byte = ridl_alloc(first, &first->bytes, 1));)
        *byte = 0xff;
    assert_ok(ridl_set_string(first, labels, ""));
    assert_unsendable(first, RIDL_NO_ROOM, "'bytes'");
    const trial_Whole *in = deliver(second);
    assert_text(in, &in->greeting, "hello");
}
