#include "tests/runtime/fixture.h"
#include "tests/support/roudi.h"
#include "tests/support/shell.h"

#include <stdio.h>
#include <unistd.h>

#define PREFIX "moved here"
#define USER_PROGRAM TEST_SOURCE_DIR "/tests/runtime/install/user.c"
#define STRICTLY "-std=c11 -Wall -Wextra -Wpedantic -Werror"

RUNTIME_SUITE(install);

/* pkg-config escapes a space for a shell to read, as make would have it. */
static void build_and_run(const char *more_flags)
{
    assert_shell(0,
                 "export PKG_CONFIG_PATH=\"$PWD/" PREFIX "/" LIBDIR "/pkgconfig\"; "
                 "eval \"" COMPILER " " STRICTLY " %s user.c $(pkg-config --cflags --libs ridl)\"",
                 more_flags);
    FILE *program = popen("PATH=/usr/bin:/bin ./a.out >output 2>&1", "we");
    assert_true(program);
    assert_eventually(*assert_shell(0, "cat output 2>/dev/null || true"));
    assert_contains(assert_shell(0, "cat output"),
                    "32FC1, 640 wide, ending in 42; lost 0 on iceoryx");

    pid_t broker = test_domain_broker();
    const char *programs =
        assert_shell(0,
                     "for pid in %d $(grep -ls '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3); do "
                     "readlink /proc/$pid/exe; done",
                     broker, broker);
    assert_equal(pclose(program), 0);
    assert_contains(programs, PREFIX "/" BINDIR "/ridld");
    assert_contains(programs, PREFIX "/" BINDIR "/ridl-keeper");
    assert_equal(unlink("output"), 0);
}

static void run_on_the_users_roudi(void)
{
    assert_contains(assert_shell(0, "PATH=/usr/bin:/bin ./a.out </dev/null"),
                    "ending in 42; lost 0 on iceoryx-ports");
}

Test(install, a_program_builds_and_runs_against_a_prefix_that_was_moved)
{
    use_transport("iceoryx");
    unsetenv("DESTDIR");
    assert_equal(chdir(test_domain_folder()), 0);
    /* As a component, so that the manifest of a real install is not overwritten. */
    assert_shell(0, "'" CMAKE "' --install '" TEST_BINARY_DIR "' --component Unspecified "
                    "--prefix \"$PWD/first\" >/dev/null");
    unlink(TEST_BINARY_DIR "/install_manifest_Unspecified.txt");
    assert_shell(0, "mv first '" PREFIX "' && cp '" USER_PROGRAM "' .");
    build_and_run("");

    assert_shell(0, "echo 'cmake_minimum_required(VERSION 3.22)\nproject(user C)\n"
                    "find_package(ridl REQUIRED)\nadd_library(user OBJECT user.c)\n"
                    "ridl_add_contracts(user robonix/prm/camera/depth)' >CMakeLists.txt && "
                    "'" CMAKE "' -B build -DCMAKE_PREFIX_PATH=\"$PWD/" PREFIX "\" && "
                    "'" CMAKE "' --build build");

    assert_shell(0, "rm -r '" PREFIX "/include/ridl/catalog' && "
                    "'" PREFIX "/" BINDIR "/ridlc' -o generated robonix/prm/camera/depth");
    build_and_run("-Igenerated");
    run_on_ports(ROOMY_POOLS, run_on_the_users_roudi);
}
