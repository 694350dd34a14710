/* The samples' headers, as ridl_add_contracts made them for this program. */
#include "tests/ridlc/checks.h"

#include "robonix/sample/level.h"
#include "sample/add.h"
#include "sample/alerts.h"
#include "sample/count.h"

SCRATCH_SUITE(generated);

Test(generated, descriptors_equal_those_built_at_run_time)
{
    const ridl_contract *const contracts[] = {&sample_level_contract, &sample_add_contract,
                                              &sample_alerts_contract, &sample_count_contract,
                                              NULL};
    schema_store *store = catalog_store(false);
    cr_assert(schema_add_path(store, SAMPLES));
    for (size_t i = 0; contracts[i]; i++) {
        expect_same_contract(contracts[i], must_find_contract(store, contracts[i]->id));
        expect_contract_rebuilds(contracts[i]);
    }
}

Test(generated, constants_have_their_values)
{
    cr_expect_eq(odd_msgs_Values_LEAST, INT64_MIN);
    cr_expect_eq(odd_msgs_Values_MOST, UINT64_MAX);
    cr_expect_eq(1 - odd_msgs_Values_NEGATIVE, 6);
    cr_expect_eq(odd_msgs_Values_TENTH, 0.1F);
    cr_expect_str_eq(odd_msgs_Values_QUOTE, "say \"hi\" # not a comment");
    cr_expect_arr_eq(odd_msgs_Values_WIDE, u"é😀", sizeof u"é😀");
    cr_expect_eq(odd_msgs_Names_EOF, 2);
}

Test(generated, a_reserved_name_gains_an_underscore_in_c_alone)
{
    const ridl_field *fields = odd_msgs_Names_type.fields;
    cr_expect_str_eq(fields[1].name, "class");
    cr_expect_eq(fields[1].offset, offsetof(odd_msgs_Names, class_));
    cr_expect_eq(fields[2].offset, offsetof(odd_msgs_Names, class__));
    cr_expect_eq(fields[7].offset, offsetof(odd_msgs_Names, major));
    cr_expect_eq(sample_alerts_input_type.fields[1].offset,
                 offsetof(sample_alerts_input, default_));
}

Test(generated, a_header_is_as_the_golden_one)
{
    run(0, RIDLC "'" SAMPLES "/sample/level.ridl'");
    run(0, "diff -u '" TEST_SOURCE_DIR "/tests/ridlc/golden/level.h.txt' robonix/sample/level.h");
}
