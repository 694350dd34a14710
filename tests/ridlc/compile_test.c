/* What C and C++ compilers make of generated headers. */
#include "tests/ridlc/checks.h"

#define GCC "gcc -std=c11 -O2 -Wall -Werror " RIDL_INCLUDES " "

SCRATCH_SUITE(compile);

Test(compile, the_catalog_and_the_samples_have_no_warnings)
{
    run(0, RIDLC "-o out '" CATALOG "' '" SAMPLES "'");
    expect_headers_compile("out");
}

Test(compile, any_text_stays_text)
{
    const char *odd = "\x1b[2J \u202e \u2066 \x7f \xc2\x85 *\\";
    const char *longer = repeated("é?", 3000);
    write_file(
        "p/msg/T.msg",
        format("# %s\n#/ \xff\xc0 /*/ **/ *\?\?/\n#/\n\nint8 EOF\nint8 NULL # \\ \nT2 p_T2\nT2 b\n"
               "string LONG=\"%s\"\nstring s \"%s\"\nwstring[] w [\"%s\", \"%s \"]\n"
               "string odd \"%s \"\n",
               odd, longer, longer, longer, odd, odd));
    write_file("p/msg/T2.msg", "#\n");
    write_file("x.ridl", format("namespace a stream x @desc(\"%s\\\\n/\") @b(\"%s\") {\n"
                                "output a p/msg/T[] @desc(\"%s \"); version 1.0; }",
                                odd, longer, odd));
    run(0, RIDLC "-o out x.ridl");
    write_file("out/use.h", "#include \"p/msg/T.h\"\nenum { USED = sizeof p_T_LONG };\n");
    expect_headers_compile("out");
    expect_no_text(read_file("out/p/msg/T.h"), "\x1b");
    expect_no_text(read_file("out/a/x.h"), "\u202e");
}

Test(compile, a_header_needs_no_include_path_of_its_own)
{
    run(0, RIDLC "-o out sensor_msgs/msg/Image");
    write_file("decoy/std_msgs/msg/Header.h", "#error\n");
    write_file("main.c", "#include \"out/sensor_msgs/msg/Image.h\"\n");
    run(0, "gcc -fsyntax-only -Idecoy -I'" TEST_SOURCE_DIR "/ridlc/schema/include' main.c");
}

static void generate_set(const char *set, const char *type, const char *id_namespace)
{
    write_file(format("%s/in/p/msg/Inner.msg", set), type);
    write_file(format("%s/in/p/msg/Outer.msg", set), "Inner inner");
    write_file(
        format("%s/in/x.ridl", set),
        format("namespace %s stream x { output a p/msg/Outer; version 1.0; }", id_namespace));
    run(0, RIDLC "-o %s %s/in", set, set);
}

Test(compile, libraries_that_share_a_type_link_into_one_program)
{
    generate_set("one", "int8 a 1 # said one way", "one");
    generate_set("two", "# said another\nint8  a  1", "two");
    write_file("one.c", "#include \"one/one/x.h\"\n"
                        "const ridl_type *one(void) { return one_x_contract.types[1]; }\n");
    write_file("main.c", "#include \"two/two/x.h\"\n#include \"one/one/x.h\"\n"
                         "const ridl_type *one(void);\n"
                         "int main(void) { return strcmp(one()->hash, p_Outer_type.hash); }\n");
    run(0, GCC "one.c main.c && ./a.out");
}

Test(compile, two_different_things_of_one_name_do_not_compile)
{
    static const char *const others[] = {"int16 a 1", "int8 a 2", "int8 a 1\nint8 B=1"};
    generate_set("one", "int8 a 1", "a/b");
    write_file("types.c", "#include \"one/p/msg/Outer.h\"\n#include \"two/p/msg/Outer.h\"\n");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        generate_set("two", others[i], "a/b");
        expect_text(run(1, GCC "-c types.c"), "p/msg/Outer conflicts with a different definition");
    }
    generate_set("two", "int8 a 1", "a_b");
    write_file("contracts.c", "#include \"one/a/b/x.h\"\n#include \"two/a_b/x.h\"\n");
    expect_text(run(1, GCC "-c contracts.c"), "a_b/x conflicts with a different definition");
}

Test(compile, wrappers_pass_their_arguments_on_and_clear_what_failed)
{
    run(0, RIDLC "robonix/prm/camera/depth");
    write_file("main.c",
               "#include \"robonix/prm/camera/depth.h\"\n"
               "#include <assert.h>\n"
               "static ridl_status result;\n"
               "static long cell[64];\n"
               "ridl_status ridl_provide_publisher(ridl_node *n, const ridl_contract *c,\n"
               "    const ridl_publisher_options *o, ridl_publisher **out)\n"
               "{ assert(c == &prm_camera_depth_contract); *out = (void *)cell; return result; }\n"
               "ridl_status ridl_take(ridl_subscriber *s, int64_t timeout, const void **out)\n"
               "{ assert(timeout == 7); *out = cell; return result; }\n"
               "int main(void) {\n"
               "    prm_camera_depth_publisher *publisher;\n"
               "    const sensor_msgs_Image *image;\n"
               "    for (; result <= RIDL_TIMEOUT; result++) {\n"
               "        assert(prm_camera_depth_provide(NULL, NULL, &publisher) == result);\n"
               "        assert(prm_camera_depth_take(NULL, 7, &image) == result);\n"
               "        assert((void *)publisher == (result ? NULL : cell));\n"
               "        assert((const void *)image == (result ? NULL : cell));\n"
               "    }\n"
               "}\n");
    run(0, GCC "main.c && ./a.out");
}
