#include "tests/examples/program.h"
#include "tests/support/domain.h"

#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include <signal.h>
#include <unistd.h>

/* A skipped test gets no .fini, so the skip comes before the folder is made. */
static void open_with_namespaces(void)
{
    skip_without_namespaces();
    programs_open();
}

TestSuite(on_iceoryx, .init = open_with_namespaces, .fini = test_domain_close, .timeout = 60);
TestSuite(demo, .init = programs_open, .fini = test_domain_close, .timeout = 60);

enum role {
    CAMERA,
    POSE,
    CONSUMER,
    ROLES
};

static const char *const names[ROLES] = {"demo-camera", "demo-pose", "demo-consumer"};
static struct program programs[ROLES];

struct order {
    enum role roles[ROLES];
};

static void start_in_order(struct order order, const char *duration)
{
    for (int i = 0; i < ROLES; i++) {
        enum role role = order.roles[i];
        program_start(&programs[role], names[role], role == CONSUMER ? NULL : duration);
        program_await_ready(&programs[role]);
    }
}

static void run_on_iceoryx(struct order order)
{
    start_in_order(order, BRIEFLY);
    program_finish(&programs[CAMERA], 0, "providing ridl-depth");
    program_finish(&programs[POSE], 0, "providing ridl-pose");
    program_finish(&programs[CONSUMER], 0, "640x480 32FC1, 100.0% with a reading, 1.10 to 4.00 m");
    assert_printed(&programs[CONSUMER], "transport  iceoryx\n  samples    6 received, 0 lost");
    assert_printed(&programs[CONSUMER], "transport  iceoryx\n  samples    200 received, 0 lost");
    assert_printed(&programs[CONSUMER], "ended at x 0.10 m, y 0.00 m");
    assert_printed(&programs[CONSUMER], strrchr(programs[CAMERA].output, ' '));
    test_domain_await_no_broker();
}

ParameterizedTestParameters(on_iceoryx, any_start_order_loses_nothing_and_leaves_nothing)
{
    static struct order orders[] = {{{CAMERA, POSE, CONSUMER}}, {{CAMERA, CONSUMER, POSE}},
                                    {{POSE, CAMERA, CONSUMER}}, {{POSE, CONSUMER, CAMERA}},
                                    {{CONSUMER, CAMERA, POSE}}, {{CONSUMER, POSE, CAMERA}}};
    return cr_make_param_array(struct order, orders, sizeof orders / sizeof *orders);
}

ParameterizedTest(struct order *order, on_iceoryx, any_start_order_loses_nothing_and_leaves_nothing)
{
    run_on_iceoryx(*order);
    cr_assert(rmdir(test_domain_folder()) == 0, "files were left behind");
}

Test(on_iceoryx, runs_as_an_ordinary_user)
{
    programs_drop_root();
    run_on_iceoryx((struct order){{CONSUMER, CAMERA, POSE}});
}

Test(demo, a_program_with_no_partner_gives_up_and_says_why)
{
    for (int role = 0; role < ROLES; role++) {
        program_start(&programs[role], names[role], "--wait=0.05");
        program_finish(&programs[role], 1, role == CONSUMER ? "no provider" : "no consumer");
    }
}

Test(demo, ctrl_c_ends_everything_quietly)
{
    start_in_order((struct order){{CONSUMER, CAMERA, POSE}}, "--seconds=1000");
    for (int role = ROLES - 1; role >= 0; role--) {
        program_interrupt(&programs[role], 128 + SIGINT, "\n");
        cr_assert_str_eq(strchr(programs[role].output, '\n'), "\n");
    }
    test_domain_await_no_broker();
    cr_assert(rmdir(test_domain_folder()) == 0, "files were left behind");
}

Test(demo, help_version_and_usage_errors)
{
    static const char *const wrong[] = {"--wait=0", "--wait=nan", "--wait=1s", "--wait=", "--fast"};
    for (int role = 0; role < ROLES; role++) {
        struct program *program = &programs[role];
        program_start(program, names[role], "--help");
        program_finish(program, 0, "--wait=N");
        program_start(program, names[role], "--version");
        program_finish(program, 0, RIDL_VERSION);
        program_start(program, names[role], "one", "two");
        program_finish(program, 2, "--help");
        for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
            program_start(program, names[role], wrong[i]);
            program_finish(program, 2, "--help");
        }
    }
}
