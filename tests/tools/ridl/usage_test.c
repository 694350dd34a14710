#include "tests/tools/tool.h"

TOOL_SUITE(usage);

Test(usage, help_lists_the_commands_and_each_has_its_own)
{
    assert_contains(assert_shell(0, "ridl --help"), "\n  describe  ");
    assert_contains(assert_shell(0, "ridl describe --help"), "Usage: ridl describe ");
    assert_text(assert_shell(0, "ridl --version"), "ridl " RIDL_VERSION "\n");
    assert_contains(assert_shell(2, "ridl"), "name a command");
    assert_contains(assert_shell(2, "ridl describe"), "ridl describe: name a contract");
}

Test(usage, slips_get_suggestions)
{
    assert_contains(assert_shell(2, "ridl descirbe"), "did you mean 'describe'?");
    assert_contains(assert_shell(2, "ridl describe --hlep"), "did you mean '--help'?");
    assert_contains(assert_shell(1, "ridl describe camera/dpeth"), "did you mean 'camera/depth'?");
    assert_contains(assert_shell(1, "ridl describe zzz"), "there is no contract 'zzz': none");
}

Test(usage, a_suffix_must_be_unique_and_live_contracts_come_first)
{
    const char *output = assert_shell(1, "ridl describe navigate");
    assert_contains(output, "\n  robonix/hal/base/navigate\n  robonix/prm/base/navigate\n");
    ridl_node *node = open_node("base");
    open_end(node, load_contract(NULL, "robonix/prm/base/navigate", NULL), NULL);
    assert_contains(tool_finish(tool_start("ridl describe navigate"), 0), "robonix/prm/base");
    assert_contains(assert_shell(0, "ridl describe base:/navigate"), "robonix/prm/base");
    assert_contains(assert_shell(1, "ridl describe avigate"), "there is no contract");
}

Test(usage, typed_control_characters_are_shown_as_text)
{
    assert_contains(assert_shell(1, "ridl describe '\033[2J\377é'"), "'<U+001B>[2J<FF>é'");
}

Test(usage, output_that_cannot_be_written_is_a_failure)
{
    assert_contains(assert_shell(1, "ridl describe ping >/dev/full"), "No space left on device");
}
