#include "tests/ridlc/checks.h"

#include <string.h>

#define IN_MSG(text) "module p { module msg {\n" text "\n}; };\n"
#define STRUCT(members) IN_MSG("struct T { " members " };")

SCRATCH_SUITE(idl);

static const ridl_type *parse(schema_store *store, const char *idl)
{
    const char *text = format(RULE "IDL: p/msg/T\n%s", idl);
    return schema_add_definition(store, "p/T", text, strlen(text)) ? schema_find_type(store, "p/T")
                                                                   : NULL;
}

Test(idl, each_construct_means_what_its_msg_text_does)
{
    static const char *const cases[][2] = {
        {STRUCT("short a, b[2]; unsigned short c; long d; unsigned long e; long long f;"
                "unsigned long long g;"),
         "int16 a\nint16[2] b\nuint16 c\nint32 d\nuint32 e\nint64 f\nuint64 g\n"},
        {STRUCT("boolean a; octet b; char c; float d; double e; int8 _struct; long sequence;"),
         "bool a\nbyte b\nchar c\nfloat32 d\nfloat64 e\nint8 struct\nint32 sequence\n"},
        {STRUCT("sequence<string<3>> a; sequence < wstring , 010 > b; wstring<0x10> c;"),
         "string<=3[] a\nwstring[<=8] b\nwstring<=16 c\n"},
        {IN_MSG("module T_Constants { const short N = 4; }; struct T { string<N> a; };"),
         "int16 N=4\nstring<=4 a\n"},
        {STRUCT("uint8 structure_needs_at_least_one_member;"), ""},
        {IN_MSG(
             "typedef long A, B[2]; typedef B C; typedef sequence<A> D; struct T { C c; D d; };"),
         "int32[2] c\nint32[] d\n"},
        {"const short N = -3;" IN_MSG("struct T { octet a[-::N]; };"
                                      "module T_Constants { const long max_size = N; };"),
         "int32 MAX_SIZE=-3\nbyte[3] a\n"},
        {STRUCT("@default(1.5e-3) float a; @default(value=8.7d) double b; @default('a') char c;"
                "@default(value=\"(True, False)\") boolean d[2]; @default(-inf) float e;"),
         "float32 a 1.5e-3\nfloat64 b 8.7\nchar c 97\nbool[2] d [True, False]\nfloat32 e -inf\n"},
        {STRUCT("@default(L\"\\u2122\\x41\\101\" \"\\n#\\\"\") wstring a;"),
         "wstring a \"™AA\\n#\\\"\"\n"},
        {IN_MSG("enum E { A, @value(5) B, c }; module m { enum F { A }; };"
                "struct T { @default(E::B) E a; sequence<E> b; m::F c; };"),
         "uint32 A=0\nuint32 B=5\nuint32 C=6\nuint32 F_A=0\nuint32 a 5\nuint32[] b\nuint32 c\n"},
        {"#ifndef G\n#pragma once\n/* a */" IN_MSG(
             "struct T; @final @verbatim(language=\"c\", text=\"no\") struct T { // b\n"
             "@key @range(min=(-1), max=1) @verbatim(language=\"comment\", text=\"x\\n\\\\y \\z\")"
             "long a; };") "#endif",
         "# x\n# \\y \\z\nint32 a\n"},
        {IN_MSG("struct T { U a; msg::U b; ::p::msg::U c; }; struct U { long x; };"),
         "p/U a\np/U b\np/U c\n"},
        {"#include <q/msg/Q.idl>\n" STRUCT("q::msg::Pair a;") RULE
         "IDL: q/msg/Q\nmodule q { module msg { typedef float Pair[2]; }; };",
         "float32[2] a\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = new_store(false);
        const ridl_type *type = parse(store, cases[i][0]);
        cr_assert(type, "%s\n%s", cases[i][0], reports_of(store));
        cr_expect_str_eq(joined(type->text), cases[i][1]);
        expect_all_rebuild(store);
    }
}

Test(idl, a_fault_is_shown_where_it_is_in_the_idl)
{
    static const char *const cases[][2] = {
        {STRUCT("long a long b;"), "4:19: error: expected ';', not 'long'"},
        {STRUCT("long a;\n@default(300) uint8 b;"), "5:15: error: '300' is not a uint8"},
        {STRUCT("long a;\n  p::msg::Gone b;"), "5:3: error: there is no type 'p/msg/Gone'"},
        {STRUCT("long a, a;"), "4:12: error: 'a' is declared twice"},
        {STRUCT("sequence<T> a;"), "4:12: error: 'p/msg/T' is recursive"},
        {STRUCT("flaot a;"), "4:12: error: there is no type 'flaot'"},
        {STRUCT("long a[N];"), "4:19: error: there is no constant 'N'"},
        {STRUCT("long a[0];"), "a bound is a whole number above 0"},
        {STRUCT("long a[2][3];"), "an array of arrays"},
        {STRUCT("sequence<sequence<long>> a;"), "a sequence of sequences"},
        {STRUCT("long double a;"), "'long double'"},
        {STRUCT("wchar a;"), "'wchar'"},
        {STRUCT("@optional long a;"), "this @optional"},
        {STRUCT("@default(\"a\\0\") string a;"), "cannot hold U+0000"},
        {STRUCT("@default(\"a) string a;"), "no closing \""},
        {STRUCT("@default(\"(1)\\nint8 x (2)\") long a[1];"), "an array's default is a list"},
        {IN_MSG("@extensibility(MUTABLE) struct T { long a; };"), "this @extensibility"},
        {IN_MSG("union T switch (long) {};"), "4:1: error: expected 'module', 'struct'"},
        {IN_MSG("enum E { A, A };"), "'A' is declared twice"},
        {IN_MSG("enum E { @value(-1) A };"), "not a uint32"},
        {"struct T { long a; };", "put it in 'module package"},
        {"module p { module srv { struct T { long a; }; }; };", "such as 'T_Request'"},
        {"#include p\n", "3:1: error: expected #include"},
        {"module p {\n" RULE "IDL: p/msg/U\n};", "4:1: error: expected '}'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = new_store(false);
        cr_expect_null(parse(store, cases[i][0]), "%s", cases[i][0]);
        expect_text(reports_of(store), cases[i][1]);
    }
}

Test(idl, nesting_and_expansion_are_limited)
{
    const char *chain = "#include \"0.idl\"\n";
    for (int i = 0; i < 100; i++)
        chain = format("%s" RULE "IDL: %d\n#include \"%d.idl\"\n", chain, i, i + 1);
    const char *const cases[][2] = {
        {repeated("module m {", 100000), "modules nest more than 8 deep"},
        {chain, "includes nest more than 64 deep"},
        {format("const string S = \"%s\"; module T_Constants { %s };", repeated("x", 1 << 20),
                repeated("const string A = S;", 100000)),
         "this IDL is over 32 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        schema_store *store = new_store(false);
        cr_expect_null(parse(store, cases[i][0]));
        expect_text(reports_of(store), cases[i][1]);
    }
}

Test(idl, files_are_found_like_msg_files_and_mix_with_them)
{
    write_file("p/msg/A.msg", "B b\n");
    write_file("p/msg/A.idl", "never read, as an install has one beside each .msg file");
    write_file("p/msg/B.idl",
               "\xef\xbb\xbf#include \"p/msg/B.idl\"\r\n#include \"p/shared.idl\"\r\n"
               "#include \"std_msgs/msg/Header.idl\"\r\n" IN_MSG(
                   "struct B { std_msgs::msg::Header h; Triple t; };"));
    write_file("p/shared.idl", "typedef double Triple[3];");
    write_file("p/srv/S.idl", "#include \"../msg/A.idl\"\nmodule p { module srv {"
                              "struct S_Response { }; struct S_Request { msg::A a; }; }; };");
    write_file("p/msg/Wrong.idl", STRUCT("long a;"));
    schema_store *store = catalog_store(false);
    cr_assert(schema_add_path(store, "."));
    cr_expect_eq(must_find_type(store, "p/srv/S_Request")->size, 48);
    cr_expect_eq(must_find_type(store, "p/srv/S_Response")->field_count, 0);
    cr_expect_eq(expect_all_rebuild(store), 5);
    cr_expect_null(schema_find_type(store, "p/Wrong"));
    expect_text(reports_of(store), "it does not define 'p/msg/Wrong'");
}
