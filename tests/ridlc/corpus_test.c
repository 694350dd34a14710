/* Contracts and types that others wrote. */
#include "tests/ridlc/checks.h"

#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(corpus);

static const char needs_lenient[] =
    " hal/arm/joint_state hal/base/joint_state hal/camera/image hal/depth/point_cloud"
    " hal/force_torque/wrench hal/localization/pose prm/base/status prm/localization/odom"
    " skill/greet system/registry/interface_registry ";

static const char *const never_compile[][2] = {
    {"hal/arm/gripper", "did you mean 'robonix_msg'?"},
    {"hal/arm/joint_trajectory", "did you mean 'robonix_msg'?"},
    {"hal/base/motion_cmd", "did you mean 'robonix_msg'?"},
    {"system/execution/result_feedback", "did you mean 'stream'?"},
};

/* Criterion runs no .fini after a skip. */
static void skip(const char *reason)
{
    leave_scratch();
    cr_skip_test("%s", reason);
}

/* Makes it the folder "corpus". */
static void need_corpus(void)
{
    const char *corpus = getenv("RIDL_CORPUS");
    if (!corpus || !*corpus)
        skip("RIDL_CORPUS is not set");
    run(0, "ln -s \"$RIDL_CORPUS\" corpus");
}

static void check_contract(const char *name)
{
    const char *command = format(RIDLC "-I corpus/types --check corpus/ridl/%s.ridl", name);
    for (size_t i = 0; i < COUNT_OF(never_compile); i++) {
        if (strcmp(name, never_compile[i][0]) == 0) {
            expect_text(run(1, "%s --lenient", command), never_compile[i][1]);
            return;
        }
    }
    if (strstr(needs_lenient, format(" %s ", name))) {
        expect_text(run(1, "%s", command), "--lenient");
        expect_text(run(0, "%s --lenient", command), "warning");
    } else {
        cr_expect_str_empty(run(0, "%s", command), "%s", name);
    }
}

Test(corpus, each_contract_has_its_known_result)
{
    need_corpus();
    char *names = run(0, "find corpus/ridl/ -name '*.ridl' -printf '%%P\\n' | sed 's/.ridl$//'");
    size_t count = 0;
    for (const char *name; *(name = strsep(&names, "\n")); count++)
        check_contract(name);
    cr_expect_eq(count, 42);
}

Test(corpus, every_known_hash_agrees_and_so_do_the_catalogs)
{
    need_corpus();
    schema_store *store = new_store(false), *catalog = catalog_store(false);
    cr_assert(schema_add_path(store, "corpus/types"));
    size_t count = 0, in_catalog = 0;
    char *rows = read_file("corpus/type-hashes.tsv");
    for (const char *name; *(name = strsep(&rows, "\t")); count++) {
        const char *hash = strsep(&rows, "\n");
        cr_expect_str_eq(must_find_type(store, name)->hash, hash, "%s", name);
        if (exists(format(CATALOG "/%s.msg", name))) {
            cr_expect_str_eq(must_find_type(catalog, name)->hash, hash, "the catalog's %s", name);
            in_catalog++;
        }
    }
    cr_expect_eq(count, 166);
    cr_expect_gt(in_catalog, 90);
    /* As ROS 2's own generator gives it. */
    cr_expect_str_eq(run(0, RIDLC "-I corpus/types --hash rcl_interfaces/srv/GetParameterTypes"),
                     "RIHS01_da199c878688b3e530bdfe3ca8f74cb9fa0c303101e980a9e8f260e25e1c80ca\n");
}

Test(corpus, everything_compiles_and_rebuilds_from_its_text)
{
    need_corpus();
    schema_store *types = new_store(false), *contracts = new_store(true);
    cr_assert(schema_add_file(types, "corpus/types"));
    cr_expect_eq(expect_all_rebuild(types), 192);
    cr_expect_str_empty(reports_of(types));

    const char *exclusions = "";
    for (size_t i = 0; i < COUNT_OF(never_compile); i++) {
        cr_assert(schema_exclude(contracts, never_compile[i][0]));
        exclusions = format("%s --exclude %s", exclusions, never_compile[i][0]);
    }
    cr_assert(schema_add_path(contracts, "corpus/types") &&
              schema_add_file(contracts, "corpus/ridl"));
    cr_expect_gt(expect_all_rebuild(contracts), 38);

    run(0, RIDLC "-o out --lenient %s corpus/types corpus/ridl", exclusions);
    expect_headers_compile("out");
}

Test(corpus, the_interface_files_of_ros_compile)
{
    if (!exists(INTERFACE_FILES))
        skip("ros2-test-interface-files is not installed");
    schema_store *store = new_store(false);
    cr_assert(schema_add_file(store, INTERFACE_FILES));
    cr_expect_geq(expect_all_rebuild(store), 16);
    cr_expect_str_empty(run(0, RIDLC "-o out " INTERFACE_FILES));
    expect_headers_compile("out");
}
