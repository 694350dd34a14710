/* ridl_add_contracts in a user's project, and ridlc from an install. */
#include "tests/ridlc/checks.h"

#include <stdlib.h>

#define CMAKE "'" TEST_CMAKE "' "
#define BUILD CMAKE "--build 'the build' "
#define RUNS_RIDLC "Compiling the contracts"
#define STREAM(name) "namespace a stream " name " { output a p/msg/T; }"

SCRATCH_SUITE(build);

static void configure(const char *generator)
{
    unsetenv("MAKEFLAGS");
    write_file("my src/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\n"
               "project(user C)\n"
               "add_executable(ridl::ridlc IMPORTED)\n"
               "set_target_properties(ridl::ridlc PROPERTIES\n"
               "    IMPORTED_LOCATION \"" TEST_BINARY_DIR "/bin/ridlc\")\n"
               "add_library(ridl::ridl INTERFACE IMPORTED)\n"
               "foreach(part ridlc/schema runtime transport)\n"
               "  target_include_directories(ridl::ridl INTERFACE\n"
               "      \"" TEST_SOURCE_DIR "/${part}/include\")\n"
               "endforeach()\n"
               "include(\"" TEST_SOURCE_DIR "/ridlc/cmake/ridl-contracts.cmake\")\n"
               "ridl_add_contracts(mine contracts LENIENT EXCLUDE contracts/old INCLUDE types)\n"
               "add_executable(app main.c)\n"
               "target_link_libraries(app mine)\n"
               "ridl_add_contracts(app robonix/prm/camera/depth)\n"
               "ridl_add_contracts(app nav_msgs/msg/Path)\n");
    write_file("my src/main.c", "#include \"a/x.h\"\n#include \"robonix/prm/camera/depth.h\"\n"
                                "#include \"nav_msgs/msg/Path.h\"\n"
                                "int main(void) { return (int)sizeof(p_T); }\n");
    write_file("my src/contracts/x.ridl", STREAM("x"));
    write_file("my src/contracts/old/bad.ridl", "?");
    write_file("my src/types/p/msg/T.msg", "std_msgs/Int32 a");
    run(0, CMAKE "-S 'my src' -B 'the build' -G '%s'", generator);
}

/* One build brings the program up to date, and a second does nothing. */
static void expect_build_gives(int size)
{
    expect_text(run(0, BUILD), RUNS_RIDLC);
    run(size, "'the build/app'");
    const char *again = run(0, BUILD);
    expect_no_text(again, RUNS_RIDLC);
    expect_no_text(again, "Building");
}

static void follow_changes(const char *generator)
{
    const char *added = "the build/mine_ridl.headers/a/y.h";
    configure(generator);
    expect_build_gives(4);

    write_file("my src/types/p/msg/T.msg", "std_msgs/Int32[3] a");
    expect_build_gives(12);

    write_file("my src/types/std_msgs/msg/Int32.msg", "int64 data");
    expect_build_gives(24);

    run(0, "rm 'my src/types/p/msg/T.msg'");
    write_file("my src/types/p/msg/size.idl", "const long SIZE = 5;");
    write_file("my src/types/p/msg/T.idl",
               "#include \"size.idl\"\nmodule p { module msg { struct T { long a[SIZE]; }; }; };");
    expect_build_gives(20);
    write_file("my src/types/p/msg/size.idl", "const long SIZE = 6;");
    expect_build_gives(24);

    write_file("my src/contracts/new/y.ridl", "?");
    expect_text(run(0, "! " BUILD), "my src/contracts/new/y.ridl:1:1: error");
    write_file("my src/contracts/new/y.ridl", STREAM("y"));
    expect_build_gives(24);
    cr_expect(exists(added));

    run(0, "rm -r 'my src/contracts/new'");
    expect_build_gives(24);
    cr_expect_not(exists(added));

    run(0, BUILD "--target clean");
    expect_build_gives(24);
}

Test(build, ninja_follows_every_change)
{
    follow_changes("Ninja");
}

Test(build, make_follows_every_change)
{
    follow_changes("Unix Makefiles");
}

Test(build, an_install_works_from_any_prefix)
{
    run(0, CMAKE "--install '" TEST_BINARY_DIR "/ridlc' --prefix \"$PWD/first\"");
    run(0, "mv first 'moved here' && ln -s 'moved here/bin/ridlc' link");
    run(0, "./link -o out --depfile rule robonix/prm/camera/depth");
    expect_text(read_file("rule"), "moved\\ here/share/ridl/catalog/sensor_msgs/msg/Image.msg");
    run(0, "ls 'moved here'/lib*/cmake/ridl/ridl-contracts.cmake || "
           "ls 'moved here'/lib/*/cmake/ridl/ridl-contracts.cmake");
    write_file("main.c", "#include \"sensor_msgs/msg/Image.h\"\n");
    run(0, "gcc -fsyntax-only -I 'moved here/include' -isystem 'moved here/include/ridl/catalog' "
           "main.c");
}
