#include "tests/tools/tool.h"

TOOL_SUITE(usage);

Test(usage, help_lists_the_commands_and_each_has_its_own)
{
    assert_contains(assert_shell(0, "ridl --help"), "\n  describe  ");
    assert_contains(assert_shell(0, "ridl describe --help"), "Usage: ridl describe ");
    assert_same_text(assert_shell(0, "ridl --version"), "ridl " RIDL_VERSION "\n");
    assert_contains(assert_shell(2, "ridl"), "name a command:\n  list  ");
    assert_contains(assert_shell(2, "ridl bag"), "name a command:\n  info  ");
    assert_contains(assert_shell(0, "ridl echo -h"), "Usage: ridl echo ");
    assert_contains(assert_shell(0, "ridl help bag cat"), "Usage: ridl bag cat ");
    assert_contains(assert_shell(2, "ridl describe"), "ridl describe: name a contract");
}

Test(usage, slips_get_suggestions)
{
    assert_contains(assert_shell(2, "ridl descirbe"), "did you mean 'describe'?");
    assert_contains(assert_shell(2, "ridl describe --hlep"), "did you mean '--help'?");
    assert_contains(assert_shell(1, "ridl describe camera/dpeth"), "did you mean 'camera/depth'?");
    assert_contains(assert_shell(1, "ridl describe zzz"), "there is no contract 'zzz': none");
    assert_contains(assert_shell(2, "ridl pub pose geometry_msgs/msg/PoseStamped {}"),
                    "leave out 'geometry_msgs/msg/PoseStamped'");
    assert_same_text(assert_shell(1, "ridl pub pose --file ."), "ridl pub: .: Is a directory\n");
}

Test(usage, a_timeout_tells_of_a_mistyped_or_a_paused_provider)
{
    struct tool *pub = tool_start("ridl pub tracker:pose --rate 50 {}");
    assert_shell(0, "ridl echo pose --once");
    assert_contains(assert_shell(1, "ridl echo traker:pose --timeout 1ms"), "mean tracker:pose?");
    child_pause(pub->child);
    assert_contains(assert_shell(1, "ridl echo pose --timeout 1ms"), "there, but makes no link");
    child_resume(pub->child);
    tool_interrupt(pub, 0);
}

Test(usage, the_manual_lists_every_command)
{
    assert_same_text(assert_shell(0, "ridl 2>&1 | sed -n 's/^  \\(.*[^ ]\\)   *.*/\\1/p' | "
                                     "while read -r name; do grep -q \"^|.*\\`$name\\`\" "
                                     "'" TEST_SOURCE_DIR "/docs/ridl.md' || echo $name; done"),
                     "");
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

/* What bash would offer at the end of `line`, whose last `fragment` it takes for the word. */
static const char *offers(const char *line, const char *fragment)
{
    return assert_shell(0,
                        "COMP_LINE='%s' COMP_POINT=%zu bash -c '. \"$0\"; _ridl ridl \"$1\"; "
                        "printf \"%%s \" \"${COMPREPLY[@]}\"' '" TEST_SOURCE_DIR
                        "/tools/ridl/ridl.bash' '%s'",
                        line, strlen(line), fragment);
}

Test(usage, bash_completes_commands_options_and_live_names)
{
    assert_same_text(offers("ridl ec", "ec"), "echo ");
    assert_same_text(offers("ridl echo x --f", "--f"), "--field --full ");
    assert_same_text(offers("ridl call pin", "pin"), "ping ");
    assert_equal(test_domain_broker(), 0);
    open_end(open_node("eye"), load_contract(NULL, "robonix/prm/camera/depth", NULL), NULL);
    open_end(open_node("echo"), load_contract(NULL, "robonix/system/debug/ping", NULL), NULL);
    assert_same_text(offers("ridl hz --count 3 ", ""), "robonix/prm/camera/depth ");
    assert_same_text(offers("ridl call ", ""), "robonix/system/debug/ping ");
    assert_same_text(offers("ridl echo cam", "cam"), "camera/depth ");
    assert_same_text(offers("ridl echo eye:de", "de"), "depth ");
    assert_same_text(offers("ridl pub depth --file ", ""), " ");
}
