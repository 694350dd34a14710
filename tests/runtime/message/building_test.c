#include "tests/runtime/message/loop.h"
#include "trial/nothing.h"

LOOP_SUITE(building);

static void check_default_part(const trial_Whole *message, const trial_Part *part)
{
    assert_true(part->mark == 7 && part->weight == 1.5 && part->labels.count == 0);
    assert_true(all_bytes_are(&part->mark + 1, offsetof(trial_Part, weight) - 1, 0));
    assert_text(message, &part->name, "part");
    assert_equal(part->numbers.count, 3);
    cr_assert_arr_eq(ridl_items(message, &part->numbers), ((int32_t[]){1, 2, 3}), 12);
}

/* Discards a loan that is full of 0xff. The next of its size is given the same memory. */
static const void *soil_next_loan(size_t room)
{
    trial_Whole *message = loan(room);
    memset(ridl_alloc(message, &message->bytes, room), 0xff, room);
    memset((void *)message, 0xff, sizeof *message);
    assert_ok(trial_whole_discard(loop.publisher, message));
    return message;
}

static trial_Whole *soiled_loan(size_t room)
{
    const void *soiled = soil_next_loan(room);
    trial_Whole *message = loan(room);
    assert_true(message == soiled);
    return message;
}

Test(building, a_loan_has_its_types_defaults)
{
    const trial_Whole *message = deliver(soiled_loan(KIB));
    assert_true(message->flag && message->lowest == INT64_MIN && message->unset == 0);
    assert_true(message->triple[0] == 1 && message->triple[2] == 3);
    assert_text(message, &message->greeting, "hello");
    assert_text(message, &message->short_text, "");
    assert_text(message, &message->pair[1], "right");
    cr_assert_arr_eq(ridl_wstring(message, &message->wide), u"größe", sizeof u"größe");
    assert_equal(*ridl_wstring(message, &message->short_wide), 0);

    assert_equal(message->words.count, 3);
    const ridl_str *words = ridl_items(message, &message->words);
    assert_text(message, &words[1], "");
    assert_text(message, &words[2], "three");
    assert_true(message->parts.count == 0 && ridl_items(message, &message->parts));
    check_default_part(message, &message->part);
    check_default_part(message, &message->twins[1]);
}

Test(building, a_loan_has_no_old_bytes_in_its_padding)
{
    const trial_Whole *message = deliver(soiled_loan(KIB));
    assert_true(all_bytes_are((const char *)message + 1, offsetof(trial_Whole, lowest) - 1, 0));
    assert_true(all_bytes_are(&message->unset, sizeof(float), 0));
}

Test(building, new_items_have_their_defaults)
{
    trial_Whole *out = soiled_loan(8 * KIB);
    assert_true(ridl_alloc(out, &out->parts, 13) && ridl_alloc(out, &out->poses, 37) &&
                ridl_alloc(out, &out->codes, 5));
    const trial_Whole *in = deliver(out);
    for (size_t i = 0; i < 13; i++)
        check_default_part(in, ridl_items(in, &in->parts) + i);
    const geometry_msgs_Pose identity = {.orientation.w = 1};
    for (size_t i = 0; i < 37; i++)
        cr_assert_arr_eq(ridl_items(in, &in->poses) + i, &identity, sizeof identity);
    for (size_t i = 0; i < 5; i++)
        assert_text(in, ridl_items(in, &in->codes) + i, "");
}

Test(building, bulk_numbers_are_never_touched)
{
    trial_Whole *message = soiled_loan(MIB);
    assert_true(all_bytes_are(ridl_alloc(message, &message->bytes, MIB), MIB, 0xff));
}

Test(building, items_are_aligned_after_text_of_any_length)
{
    for (size_t length = 1; length < 10; length++) {
        trial_Whole *out = loan(KIB);
        assert_ok(ridl_set_string_n(out, &out->greeting, "abcdefghij", length));
        assert_equal((uintptr_t)ridl_alloc(out, &out->reals, 1) % sizeof(double), 0);
        assert_ok(ridl_set_string_n(out, &out->greeting, "abcdefghij", length));
        assert_ok(ridl_set_wstring(out, &out->wide, u"x"));
        assert_equal((uintptr_t)ridl_wstring(out, &out->wide) % sizeof(char16_t), 0);
        assert_equal((uintptr_t)ridl_alloc(out, &out->bytes, 256) % 64, 0);
        assert_ok(trial_whole_discard(loop.publisher, out));
    }
}

Test(building, text_is_copied_as_it_is)
{
    trial_Whole *out = soiled_loan(KIB);
    assert_ok(ridl_set_string(out, &out->greeting, "first"));
    assert_ok(ridl_set_string(out, &out->greeting, "深度"));
    assert_ok(ridl_set_string(out, &out->pair[0], ""));
    assert_ok(ridl_set_string_n(out, &out->pair[1], "a\0bcd", 3));
    assert_ok(ridl_set_wstring(out, &out->wide, u"深\U0001F916"));
    const trial_Whole *in = deliver(out);
    assert_text(in, &in->greeting, "深度");
    assert_text(in, &in->pair[0], "");
    assert_true(in->greeting.count == 6 && in->pair[1].count == 3 && in->wide.count == 3);
    cr_assert_arr_eq(ridl_string(in, &in->pair[1]), "a\0b", 4);
    cr_assert_arr_eq(ridl_wstring(in, &in->wide), u"深\U0001F916", 8);
}

Test(building, a_field_may_be_filled_to_its_bound)
{
    trial_Whole *out = loan(0);
    assert_ok(ridl_set_string(out, &out->short_text, "four"));
    assert_ok(ridl_set_wstring(out, &out->short_wide, u"深度"));
    assert_ok(ridl_set_string(out, ridl_alloc(out, &out->codes, 9) + 8, "ab"));
    assert_true(ridl_alloc(out, &out->few, 3));
    assert_equal(deliver(out)->few.count, 3);
}

Test(building, a_field_past_its_bound_fails_and_so_does_publishing)
{
    trial_Whole *out = loan(0);
    assert_status(ridl_set_string(out, &out->short_text, "fives"), RIDL_LIMIT, "'short_text'");
    assert_unsendable(out, RIDL_LIMIT, "'short_text'");
    out = loan(0);
    assert_status(ridl_set_wstring(out, &out->short_wide, u"abc"), RIDL_LIMIT, "'short_wide'");
    assert_unsendable(out, RIDL_LIMIT, "'short_wide'");
    out = loan(0);
    assert_status(ridl_set_string(out, ridl_alloc(out, &out->codes, 2) + 1, "abc"), RIDL_LIMIT,
                  "'codes'");
    assert_unsendable(out, RIDL_LIMIT, "'codes'");
    out = loan(0);
    assert_null(ridl_alloc(out, &out->few, 4), "'few'");
    assert_unsendable(out, RIDL_LIMIT, "length of 4");
}

Test(building, truncate_keeps_the_first_items)
{
    trial_Whole *out = loan(KIB);
    memcpy(ridl_alloc(out, &out->bytes, 100), "abcdef", sizeof "abcdef");
    assert_ok(ridl_truncate(out, &out->bytes, 3));
    assert_ok(ridl_set_string(out, &out->greeting, "after"));
    assert_ok(ridl_truncate(out, &out->bytes, 2));
    assert_ok(ridl_truncate(out, &out->words, 1));
    assert_ok(ridl_truncate(out, &out->part.numbers, 0));
    assert_ok(ridl_truncate(out, &out->reals, 0));
    const trial_Whole *in = deliver(out);
    assert_true(in->bytes.count == 2 && in->words.count == 1 && in->part.numbers.count == 0);
    cr_assert_arr_eq(ridl_items(in, &in->bytes), "ab", 2);
    assert_text(in, ridl_items(in, &in->words), "one");
    assert_text(in, &in->greeting, "after");
}

Test(building, truncate_cannot_lengthen)
{
    trial_Whole *out = loan(0);
    assert_status(ridl_truncate(out, &out->words, 4), RIDL_LIMIT, "has 3 items");
    assert_unsendable(out, RIDL_LIMIT, "'words'");
}

Test(building, a_message_with_no_fields_is_delivered)
{
    trial_nothing_publisher *publisher;
    trial_nothing_subscriber *subscriber;
    std_msgs_Empty *out;
    const std_msgs_Empty *in;
    assert_ok(trial_nothing_provide(loop.node, NULL, &publisher));
    assert_ok(trial_nothing_connect(loop.node, NULL, NULL, &subscriber));
    assert_ok(trial_nothing_loan(publisher, 0, &out));
    assert_ok(trial_nothing_publish(publisher, out));
    assert_ok(trial_nothing_take(subscriber, PATIENCE, &in));
    assert_equal(ridl_info(subscriber, in).sequence, 1);
}
