#include "tests/runtime/message/loop.h"

LOOP_SUITE(copying);

static void fill_part(trial_Whole *message, trial_Part *part, int32_t number)
{
    part->weight = number;
    assert_ok(ridl_set_string(message, &part->name, "filled"));
    ridl_alloc(message, &part->numbers, 100)[99] = number;
    assert_ok(ridl_set_string(message, ridl_alloc(message, &part->labels, 2) + 1, "label"));
}

static void check_part(const trial_Whole *message, const trial_Part *part, int32_t number)
{
    assert_true(part->weight == number && part->numbers.count == 100 && part->labels.count == 2);
    assert_text(message, &part->name, "filled");
    assert_equal(ridl_items(message, &part->numbers)[99], number);
    assert_equal((uintptr_t)ridl_items(message, &part->numbers) % 64, 0);
    assert_text(message, ridl_items(message, &part->labels) + 1, "label");
}

static const trial_Whole *take_original(void)
{
    trial_Whole *out = loan(8 * KIB);
    out->lowest = 5;
    assert_ok(ridl_set_wstring(out, &out->wide, u"wide"));
    assert_ok(ridl_set_string(out, &out->pair[1], "other"));
    assert_ok(ridl_truncate(out, &out->words, 0));
    ridl_alloc(out, &out->poses, 2)[1].position.x = 9;
    fill_part(out, &out->part, 1);
    fill_part(out, &out->twins[1], 2);
    fill_part(out, ridl_alloc(out, &out->parts, 3) + 2, 3);
    return deliver(out);
}

static void check_whole(const trial_Whole *message)
{
    assert_true(message->lowest == 5 && message->words.count == 0 && message->parts.count == 3);
    cr_assert_arr_eq(ridl_wstring(message, &message->wide), u"wide", sizeof u"wide");
    assert_text(message, &message->pair[1], "other");
    assert_true(ridl_items(message, &message->poses)[1].position.x == 9);
    check_part(message, &message->part, 1);
    check_part(message, &message->twins[1], 2);
    check_part(message, ridl_items(message, &message->parts) + 2, 3);
}

Test(copying, a_whole_message)
{
    const trial_Whole *in = take_original();
    trial_Whole *out = loan(8 * KIB);
    assert_ok(ridl_copy(out, out, in, in));
    check_whole(deliver(out));
}

Test(copying, field_by_field)
{
    const trial_Whole *in = take_original();
    trial_Whole *out = loan(8 * KIB);
    assert_ok(ridl_copy(out, &out->parts, in, &in->parts));
    assert_ok(ridl_copy(out, &out->poses, in, &in->poses));
    assert_ok(ridl_copy(out, &out->twins, in, &in->twins));
    assert_ok(ridl_copy(out, &out->part, in, &in->part));
    assert_ok(ridl_copy(out, &out->words, in, &in->words));
    assert_ok(ridl_copy(out, &out->pair, in, &in->pair));
    assert_ok(ridl_copy(out, &out->wide, in, &in->wide));
    assert_ok(ridl_copy(out, &out->lowest, in, &in->lowest));
    check_whole(deliver(out));
}

Test(copying, items_between_fields_arrays_and_sequences)
{
    const trial_Whole *in = take_original();
    trial_Whole *out = loan(8 * KIB);
    trial_Part *parts = ridl_alloc(out, &out->parts, 2);
    assert_ok(ridl_copy(out, &parts[1], in, &in->twins[1]));
    assert_ok(ridl_copy(out, &parts[0].labels, in, &in->part.labels));
    assert_ok(ridl_copy(out, ridl_items(out, &parts[0].labels), in, &in->pair[1]));
    assert_ok(ridl_copy(out, &out->twins[0], in, ridl_items(in, &in->parts) + 2));
    geometry_msgs_Pose *pose = ridl_alloc(out, &out->poses, 1);
    assert_ok(ridl_copy(out, pose, in, ridl_items(in, &in->poses) + 1));

    const trial_Whole *copy = deliver(out);
    const trial_Part *copied = ridl_items(copy, &copy->parts);
    check_part(copy, &copied[1], 2);
    assert_text(copy, ridl_items(copy, &copied[0].labels), "other");
    check_part(copy, &copy->twins[0], 3);
    assert_true(ridl_items(copy, &copy->poses)->position.x == 9);
}

Test(copying, within_one_loan_gives_parts_that_change_apart)
{
    trial_Whole *out = loan(8 * KIB);
    fill_part(out, &out->part, 1);
    assert_ok(ridl_copy(out, &out->part, out, &out->part));
    assert_ok(ridl_copy(out, &out->twins[0], out, &out->part));
    ridl_items(out, &out->part.numbers)[99] = 2;
    const trial_Whole *in = deliver(out);
    check_part(in, &in->twins[0], 1);
}

Test(copying, keeps_to_the_room_and_the_bounds_of_the_loan)
{
    trial_Whole *large = loan(64 * KIB);
    assert_true(ridl_alloc(large, &ridl_alloc(large, &large->parts, 1)->numbers, 10000));
    trial_Whole *out = loan(0);
    assert_status(ridl_copy(out, out, large, large), RIDL_NO_ROOM, "'numbers'");
    assert_unsendable(out, RIDL_NO_ROOM, "'numbers'");
    out = loan(0);
    assert_status(ridl_copy(out, &out->short_text, large, &large->greeting), RIDL_LIMIT, "bound");
    assert_unsendable(out, RIDL_LIMIT, "'short_text'");
}

Test(copying, a_clone_outlives_its_original_and_its_node)
{
    trial_Whole *clone = ridl_clone(take_original());
    trial_Whole *out = loan(8 * KIB);
    assert_ok(ridl_copy(out, out, clone, clone));
    trial_Whole *of_loan = ridl_clone(out), *of_clone = ridl_clone(clone);
    close_node(loop.node);

    trial_Whole *clones[] = {clone, of_loan, of_clone};
    for (size_t i = 0; i < COUNT(clones); i++) {
        check_whole(clones[i]);
        assert_status(ridl_set_string(clones[i], &clones[i]->greeting, "x"), RIDL_INVALID, "clone");
        ridl_free(clones[i]);
    }
}
