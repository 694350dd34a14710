#include "robonix/hal/localization/pose.h"
#include "tests/runtime/contracts/dynamic.h"
#include "tests/runtime/frames.h"
#include "tests/support/shell.h"

#include <unistd.h>

#define DEPTH "robonix/prm/camera/depth"

RUNTIME_SUITE(loading);

static const char *type_of_depth(ridl_node *node, const char *provider)
{
    return load_contract(node, DEPTH, provider)->types[RIDL_ROLE_OUTPUT]->name;
}

Test(loading, a_live_provider_wins_over_the_path_and_that_over_the_catalog)
{
    ridl_node *node = open_node("tool");
    cr_assert_str_eq(type_of_depth(node, NULL), "sensor_msgs/msg/Image");
    /* No version, no `;`, and a file of another name. */
    write_contract("other", "namespace robonix/prm/camera stream depth {\n"
                            "output metres std_msgs/msg/Float32\n}");
    write_contract("unrelated", "this is no contract {");
    cr_assert_str_eq(type_of_depth(node, NULL), "std_msgs/msg/Float32");

    struct child camera = start_camera("camera");
    cr_assert_str_eq(type_of_depth(node, NULL), "sensor_msgs/msg/Image");
    cr_assert_str_eq(type_of_depth(NULL, NULL), "std_msgs/msg/Float32");
    open_end(node, load_contract(NULL, DEPTH, NULL), NULL);
    cr_assert_str_eq(type_of_depth(node, "tool"), "std_msgs/msg/Float32");
    child_pause(camera); /* the broker has its texts */
    cr_assert_str_eq(type_of_depth(node, "camera"), "sensor_msgs/msg/Image");
    child_kill(camera);
    cr_assert_str_eq(type_of_depth(node, "camera"), "std_msgs/msg/Float32");
}

Test(loading, the_broker_gives_kind_version_annotations_and_types_also_after_a_crash)
{
    write_contract("x", "namespace t command x @interruptible @rate(min=1, max=9) {\n"
                        "input a geometry_msgs/msg/PoseStamped @frame(\"map\"); version 3.14; }");
    ridl_node *node = open_node("tool");
    open_end(node, load_contract(NULL, "t/x", NULL), NULL);
    unsetenv("RIDL_PATH");
    kill_broker();
    size_t descriptors = open_fd_count();
    for (int i = 0; i < 20; i++) {
        const ridl_contract *contract;
        assert_ok(ridl_contract_load(node, "t/x", NULL, &contract));
        assert_equal(contract->kind, RIDL_COMMAND);
        assert_true(contract->major_version == 3 && contract->minor_version == 14);
        cr_assert_str_eq(contract->types[RIDL_ROLE_INPUT]->hash,
                         geometry_msgs_PoseStamped_type.hash);
        assert_true(!ridl_find_annotation(contract, "interruptible")->value);
        cr_assert_str_eq(ridl_find_annotation(contract, "rate")->parameter, "min");
        assert_true(!ridl_find_annotation(contract, "frame")); /* that is a field's */
        assert_equal(contract->annotation_count, 4);
        ridl_contract_free(contract);
    }
    assert_true(open_fd_count() < descriptors + 10);
}

static void assert_not_loaded(const char *id, const char *words)
{
    const ridl_contract *contract = &prm_camera_depth_contract;
    assert_status(ridl_contract_load(NULL, id, NULL, &contract), RIDL_INVALID, words);
    assert_true(!contract);
}

Test(loading, a_failure_names_its_cause)
{
    assert_not_loaded("robonix/prm/camera/dept", "did you mean '" DEPTH "'");
    assert_not_loaded("prm/camera/depth", "did you mean '" DEPTH "'");
    assert_not_loaded("", "contract id");
    assert_not_loaded(NULL, "contract id");
    write_contract("x", "namespace t stream x {\n output a std_msgs/msg/Strin; }");
    assert_not_loaded("t/x", "x.ridl:2:11: there is no type 'std_msgs/msg/Strin'");
}

Test(loading, a_broken_file_on_the_path_is_not_passed_over_for_the_catalog)
{
    write_contract("depth", "namespace robonix/prm/camera stream depth {\n output = ; }");
    assert_not_loaded(DEPTH, "depth.ridl:2:");
}

Test(loading, an_install_that_was_moved_finds_its_own_catalog)
{
    unsetenv("DESTDIR");
    assert_equal(chdir(test_domain_folder()), 0);
    assert_shell(0, "'" CMAKE "' --install '" TEST_BINARY_DIR "' --component Unspecified "
                    "--prefix \"$PWD/first\" && mv first 'moved here' && "
                    "rm -f '" TEST_BINARY_DIR "/install_manifest_Unspecified.txt' && "
                    "find . -name depth.ridl -exec sed -i s/Distance/Moved/ {} +");
    assert_contains(assert_shell(0, "LD_LIBRARY_PATH=\"$PWD/moved here/" LIBDIR "\" "
                                    "'" PRINT_CONTRACT "' " DEPTH),
                    "Moved along");
}

Test(loading, a_field_is_found_by_its_path)
{
    const ridl_type *type = load_contract(NULL, "robonix/hal/localization/pose", NULL)->types[1];
    size_t offset;
    assert_equal(ridl_find_field(type, "pose.orientation.w", &offset)->item, RIDL_ITEM_FLOAT64);
    assert_equal(offset, offsetof(geometry_msgs_PoseStamped, pose.orientation.w));
    assert_equal(ridl_find_field(type, "header", NULL)->item, RIDL_ITEM_MESSAGE);

    static const char *const wrong[][2] = {{"pos", "PoseStamped has no field 'pos'"},
                                           {"pose.positions", "no field 'positions'"},
                                           {"pose.", "Pose has no field ''"},
                                           {"", "no field ''"},
                                           {"header.frame_id.x", "is no single message"},
                                           {NULL, "NULL"}};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        assert_true(!ridl_find_field(type, wrong[i][0], &offset));
        assert_contains(ridl_last_error(), wrong[i][1]);
    }
    type = load_contract(NULL, "robonix/system/map/semantic_query", NULL)->types[RIDL_ROLE_RESULT];
    assert_true(ridl_find_field(type, "objects", NULL) &&
                !ridl_find_field(type, "objects.id", NULL));
}

Test(loading, a_definition_is_complete_and_the_same_as_generated_codes)
{
    char *loaded = ridl_type_definition(load_contract(NULL, DEPTH, NULL)->types[RIDL_ROLE_OUTPUT]);
    char *generated = ridl_type_definition(&sensor_msgs_Image_type);
    cr_expect_str_eq(loaded, generated);
    assert_contains(loaded, "MSG: std_msgs/msg/Header\n");
    assert_contains(loaded, "MSG: builtin_interfaces/msg/Time\n");
    free(loaded);
    free(generated);
}

Test(loading, a_fault_of_a_whole_file_names_no_line)
{
    write_contract("x", "namespace t stream x { output a p/msg/Huge; }");
    assert_shell(0, "cd \"$RIDL_PATH\" && mkdir -p p/msg && truncate -s 17M p/msg/Huge.msg");
    assert_not_loaded("t/x", "Huge.msg: ");
}
