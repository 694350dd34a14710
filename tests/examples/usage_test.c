#include "tests/examples/program.h"
#include "tests/support/domain.h"

#include <criterion/criterion.h>

TestSuite(usage, .init = programs_open, .fini = test_domain_close, .timeout = 60);

static struct program program;

Test(usage, every_example_has_help_and_a_version_and_counts_its_arguments)
{
    static const char *const names[] = {
        "example-ping-server",           "example-ping-client",
        "example-semantic-query-server", "example-semantic-query-client",
        "example-navigate-server",       "example-navigate-client",
        "example-motion-cmd-server",     "example-motion-cmd-client",
        "example-velocity-base",         "example-velocity-sender",
        "example-pairing-consumer"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        program_start(&program, names[i], "--help");
        program_finish(&program, 0, names[i]);
        program_start(&program, names[i], "--version");
        program_finish(&program, 0, RIDL_VERSION);
        program_start(&program, names[i], "1", "2", "3");
        program_finish(&program, 2, "see --help");
    }
    program_start(&program, "example-navigate-client", "1");
    program_finish(&program, 2, "it takes X Y");
}

Test(usage, a_speed_must_be_a_finite_number)
{
    static const char *const wrong[] = {"", "fast", "1m", "nan", "inf"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        program_start(&program, "example-velocity-sender", wrong[i]);
        program_finish(&program, 2, "is not a number");
    }
}
