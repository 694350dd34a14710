/* What compilers make of the public headers, in both languages. */
#include "tests/support/checks.h"
#include "tests/support/shell.h"

#define FLAGS "-fsyntax-only -Wall -Wextra -Wpedantic -Wcast-qual -Werror " INCLUDE_FLAGS

static const char *compile(const char *compiler, int status, const char *statements)
{
    return assert_shell(status,
                        "echo '#include \"trial/whole.h\"\n"
                        "void f(trial_Whole *out, const trial_Whole *in) { (void)out, (void)in;\n"
                        "%s; }' | LC_ALL=C %s " FLAGS " -",
                        statements, compiler);
}

static void check_that_macros_compile(const char *compiler)
{
    compile(compiler, 0,
            "ridl_copy(out, &out->header, in, &in->header);"
            "ridl_copy(out, &out->twins, in, &in->twins);"
            "ridl_copy(out, &out->parts, in, &in->parts);"
            "ridl_alloc(out, &out->parts, 2)->mark = ridl_items(in, &in->parts)->mark;"
            "ridl_items(out, &out->poses)[0] = ridl_items(in, &in->poses)[0];"
            "ridl_truncate(out, &out->parts, 1);"
            "ridl_clone(in)->flag = true");
}

static void check_that_mistakes_do_not_compile(const char *compiler)
{
    static const char *const mistakes[] = {
        "out->header = in->header",
        "out->part = in->part",
        "out->greeting = in->greeting",
        "out->bytes = in->bytes",
        "out->bytes.count = 1",
        "*ridl_items(in, &in->bytes) = 1",
        "ridl_copy(out, &out->wide, in, &in->greeting)",
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        assert_contains(compile(compiler, 1, mistakes[i]), "<stdin>:3:");
}

static void check_that_headers_stand_alone(const char *compiler)
{
    assert_contains(
        assert_shell(0,
                     "for header in $(find " PUBLIC_FOLDERS " -name '*.h' -printf '%%P '); do "
                     "echo \"#include <$header>\" | %s " FLAGS " - && echo $header || exit; done",
                     compiler),
        "ridl/ridl.h");
}

#define COMPILER_TEST(name, program, language)                                                     \
    Test(compiling, name##_takes_the_headers_and_refuses_mistakes)                                 \
    {                                                                                              \
        if (!*assert_shell(0, "command -v " program " || true"))                                   \
            cr_skip_test(program " is not installed");                                             \
        check_that_headers_stand_alone(program " " language);                                      \
        check_that_macros_compile(program " " language);                                           \
        check_that_mistakes_do_not_compile(program " " language);                                  \
    }

COMPILER_TEST(gcc, "gcc", "-std=c11 -xc")
COMPILER_TEST(clang, "clang", "-std=c11 -xc")
COMPILER_TEST(gxx, "g++", "-std=c++17 -xc++")
COMPILER_TEST(clangxx, "clang++", "-std=c++17 -xc++")
