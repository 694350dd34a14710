#include "tests/tools/tool.h"
#include "tools/text/reader.h"

#include <locale.h>
#include <sys/resource.h>

TOOL_SUITE(text);

static ridl_publisher *publisher;
static const ridl_type *type;
static struct text written;
static char fault[TEXT_ERROR_SIZE];

/* `fields` are separated by "; ", each as "name type". */
static void use_fields(const char *fields)
{
    struct text source = {0};
    text_add(&source, "namespace trial\nimport std_msgs/msg/Header\nimport std_msgs/msg/Empty\n"
                      "import geometry_msgs/msg/Point\nstream all {");
    for (const char *at = fields; *at; at += strspn(at, "; ")) {
        text_printf(&source, "output %.*s;", (int)strcspn(at, ";"), at);
        at += strcspn(at, ";");
    }
    text_printf(&source, "version 1.0; }%c", 0);
    write_contract("all", source.data);
    free(source.data);
    const ridl_contract *contract = load_contract(NULL, "trial/all", NULL);
    type = contract->types[RIDL_ROLE_OUTPUT];
    publisher = open_end(open_node("writer"), contract, NULL);
}

enum {
    AS_JSON = 0,
    ROUNDS = 5000
};

/* Each message as a line of JSON, or as YAML with at most `items`; or else the fault. */
static const char *convert_bytes(const char *source, size_t size, size_t items)
{
    FILE *stream = fmemopen(NULL, size + 1, "w+");
    fwrite(source, 1, size, stream);
    rewind(stream);
    struct text_reader *reader = text_reader_open(stream, type);
    written.length = 0;
    for (size_t room; text_reader_next(reader, &room);) {
        void *loan;
        assert_ok(ridl_loan(publisher, room, &loan));
        assert_true(text_reader_fill(reader, loan, 7000000009));
        if (written.length > 0)
            text_add(&written, items ? "---\n" : "\n");
        if (items)
            text_add_yaml(&written, text_message(type, loan), items);
        else
            text_add_json(&written, text_message(type, loan));
        assert_ok(ridl_discard(publisher, loan));
    }
    text_printf(&written, "%c", 0);
    snprintf(fault, sizeof fault, "%s", text_reader_error(reader) ? text_reader_error(reader) : "");
    text_reader_close(reader);
    fclose(stream);
    return *fault ? fault : written.data;
}

static const char *convert(const char *source, size_t items)
{
    return convert_bytes(source, strlen(source), items);
}

#define assert_reads(source, json) assert_same_text(convert(source, AS_JSON), json)
#define assert_refused(source, words) assert_contains((convert(source, AS_JSON), fault), words)

static void assert_survives(const char *json)
{
    assert_reads(json, json);
    assert_reads(convert(json, SIZE_MAX), json);
}

Test(text, integers_survive_at_their_limits_and_are_refused_beyond)
{
    use_fields("a int8[]; b int64[]; c uint64");
    assert_survives("{\"a\":[-128,127,0,-1],\"b\":[-9223372036854775808,9223372036854775807,"
                    "9007199254740993],\"c\":18446744073709551615}");
    assert_reads("{a: [0x10, -0o17, 0b11, +5, 2.0, 1e2, '7', 07], c: 1_000}",
                 "{\"a\":[16,-15,3,5,2,100,7,7],\"b\":[],\"c\":1000}");
    assert_refused("a:\n- 1\n- 128",
                   "line 3: a[1]: '128' is out of range: int8 is from -128 to 127");
    assert_refused("b: [-9223372036854775809]", "b[0]: '-9223372036854775809' is out of range");
    assert_refused("c: 18446744073709551616", "out of range");
    assert_refused("c: 1e20", "out of range");
    assert_refused("c: -1", "out of range");
    assert_refused("c: 1.5", "not a whole number");
    assert_refused("c: 010", "octal");
    assert_refused("c: --1", "not a number");
    assert_refused("c: null", "not a number");
    assert_refused("c:", "c: expected a number");
}

Test(text, floats_survive_with_their_shortest_digits)
{
    use_fields("a float32[]; b float64[]");
    assert_survives("{\"a\":[0.1,-0.0,1.0e-45,3.4028235e+38,\"NaN\",\"NaN(0xff801234)\"],"
                    "\"b\":[0.30000000000000004,5.0e-324,-1.7976931348623157e+308,100.0,"
                    "\"Infinity\",\"-Infinity\",\"NaN\",\"NaN(0x7ff8000000000001)\"]}");
    assert_reads(
        "{\"b\": [NaN, -Infinity, .inf, -.INF, .NaN, 1, .5, 1e-3, 100000000000000000000]}",
        "{\"a\":[],\"b\":[\"NaN\",\"-Infinity\",\"Infinity\",\"-Infinity\",\"NaN\",1.0,0.5,"
        "0.001,1.0e+20]}");
    assert_survives("{\"a\":[16777216.0,-0.00012],\"b\":[9.5e-05,1000000000000000.0,1.0e+16]}");
    assert_refused("a: [1e39]", "a[0]: '1e39' is out of range for float32");
    assert_refused("a: ['NaN(0x1)']", "not a number");
    assert_refused("a:\n- 1,5", "write it with no comma");
}

Test(text, any_string_survives_and_no_control_character_is_written)
{
    use_fields("a string[]; w wstring[]");
    assert_survives(
        "{\"a\":[\"\",\" é深😀 \",\"\\u001b[2J\\u0000\\u007f\\u009b\\u202e\\udb40\\udc01"
        "\\n\\t\\\"\\\\\",{\"base64\":\"/2E=\"},\"no\",\"null\",\"12\",\"a: b\",\"a #b\","
        "\"(1 more)\"],\"w\":[\"é😀\",\"\",{\"base64\":\"ANg=\"}]}");
    assert_reads("a: [12, true, \"\\ud83d\\ude00\", it's]",
                 "{\"a\":[\"12\",\"true\",\"😀\",\"it's\"],\"w\":[]}");
    assert_reads("a: ['it''s', 'a''''b', '''', '''a''']",
                 "{\"a\":[\"it's\",\"a''b\",\"'\",\"'a'\"],\"w\":[]}");
    assert_refused("a: [null]", "a[0]: expected a string");
    assert_refused("a: [\"\\udc80\"]", "line 1: ");
    assert_refused("w: [\"\\0\"]", "none of them zero");
    assert_refused("\na: [\xff]", "line 2: it is not UTF-8");
}

Test(text, bytes_are_base64_or_a_list_and_bounds_hold)
{
    use_fields("a uint8[<=4]; b byte[2]; s string<=3");
    assert_survives("{\"a\":\"AAH/\",\"b\":\"AQI=\",\"s\":\"abc\"}");
    assert_same_text(convert("a: !!binary AAH/\nb: [1, 2]", 9),
                     "a: [0, 1, 255]\nb: [1, 2]\ns: \"\"\n");
    assert_refused("a: [1, 2, 3, 4, 5]", "a: it has 5 items, and the most is 4");
    assert_refused("b: 'AQ=='", "b: it has 1 items, and must have 2");
    assert_refused("a: '?'", "base64");
    assert_refused("a: 1234", "expected a list, or base64 in quotes");
    assert_refused("s: 深深", "s: it has 6 bytes, and the most is 3");
}

Test(text, yaml_is_laid_out_in_blocks_and_shortened_arrays_are_not_taken_back)
{
    use_fields("header Header; points Point[]; none Point[]; empty Empty; on bool[]");
    assert_same_text(
        convert("{header: auto, points: [&p {x: 1}, *p, {}], on: [yes, False, 1]}", 2),
        "header:\n  stamp:\n    sec: 7\n    nanosec: 9\n  frame_id: \"\"\n"
        "points:\n- x: 1.0\n  y: 0.0\n  z: 0.0\n- x: 1.0\n  y: 0.0\n  z: 0.0\n- (1 more)\n"
        "none: []\nempty: {}\n\"on\": [true, false, (1 more)]\n");
    assert_refused(written.data, "points: an array was shortened");
    assert_contains(convert("header: {stamp: now}", AS_JSON), "{\"sec\":7,\"nanosec\":9}");
}

Test(text, slips_are_named)
{
    use_fields("points Point[]; header Header");
    assert_refused("header: {frame_di: a}", "header: std_msgs/msg/Header has no field 'frame_di'; "
                                            "did you mean 'frame_id'?");
    assert_refused("points: [{}, {q: 1}]", "points[1]: geometry_msgs/msg/Point has no field 'q'; "
                                           "it has x, y, z");
    assert_refused("points: [{x:1}]", "put a space after the colon");
    assert_refused("points: [{x: 1,5}]", "write decimals with a point");
    assert_refused("points: [{x: 1, x: 2}]", "points[0].x: it is given twice");
    assert_refused("{}\n\n{points: [}", "line 3: neither YAML nor JSON");
    assert_refused("{points: [", "neither YAML nor JSON");
    assert_refused("{} {}", "line 1: ");
    assert_refused("[1]", "expected a mapping");
    assert_refused("points: &a [*a]", "no anchor");
}

Test(text, deep_nesting_and_nested_aliases_are_refused)
{
    use_fields("a int8; b int8");
    char source[4096] = "a: &0 [1]\n";
    for (int i = 0; i < 40; i++)
        sprintf(strchr(source, 0), "b: &%d [*%d, *%d]\n", i + 1, i, i);
    assert_refused(source, "its aliases stand for more than");
    memset(source, '[', 1000);
    memset(source + 1000, ']', 1000);
    source[2000] = 0;
    assert_refused(source, "nested too deeply");
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

Test(text, endless_brackets_take_little_memory_and_a_long_line_stays_one)
{
    use_fields("a Point[]");
    struct text source = {0};
    text_add(&source, "{\"a\":\n[{\"x\":");
    for (int i = 0; i < 1000000; i++)
        text_add(&source, "[");
    long before = peak_kilobytes();
    assert_contains(convert_bytes(source.data, source.length, AS_JSON), "line 2: it is nested too");
    memcpy(source.data, "a:       ", 9);
    assert_contains(convert_bytes(source.data, source.length, AS_JSON), "line 1: it is nested too");
    assert_true(peak_kilobytes() - before < 128 << 10);

    source.length = 0;
    text_add(&source, "{a: [");
    for (int i = 0; i < 5000; i++)
        text_add(&source, "{x: 1},");
    text_add(&source, "\n{y: z}]}");
    assert_contains(convert_bytes(source.data, source.length, AS_JSON), "line 2: a[5000].y: 'z'");
    free(source.data);
}

Test(text, a_text_may_hold_many_messages)
{
    use_fields("s string; n int8");
    assert_reads("# first\n%YAML 1.2\n---\nn: 1\n---\n---\n{s: '}''', # }\n n: 2}\n"
                 "{\"s\":\"\\\"}\",\"n\":3}\n\n{\n\"n\": 4\n}\n--- {s: it's}\ns: |\n  {\n...\n",
                 "{\"s\":\"\",\"n\":1}\n{\"s\":\"}'\",\"n\":2}\n{\"s\":\"\\\"}\",\"n\":3}\n"
                 "{\"s\":\"\",\"n\":4}\n{\"s\":\"it's\",\"n\":0}\n{\"s\":\"{\\n\",\"n\":0}");
    assert_reads("# nothing\n", "");
}

Test(text, files_as_people_save_them_read_like_clean_ones)
{
    use_fields("p Point; s string");
    const char *clean = "{\"p\":{\"x\":1.5,\"y\":0.0,\"z\":0.0},\"s\":\"深\"}";
    assert_reads("\xef\xbb\xbfp:\r\n\tx:\t1.5\t# метры\r\n\r\ns: 深", clean);
    assert_reads(
        "\xef\xbb\xbf{\r\n\t\"p\": {\r\n\t\t\"x\": 1.5\r\n\t},\r\n\t\"s\": \"深\"\r\n}\r\n", clean);
    static const char16_t wide[] = u"\ufeffp: {x: 1.5}\r\ns: 深\r\n";
    assert_same_text(convert_bytes((const char *)wide, sizeof wide - 2, AS_JSON), clean);
}

Test(text, a_decimal_comma_locale_changes_nothing)
{
    use_decimal_comma();
    assert_true(setlocale(LC_NUMERIC, ""));
    assert_same_text(localeconv()->decimal_point, ",");
    use_fields("a float32; b float64");
    assert_survives("{\"a\":1.5,\"b\":-0.25}");
}

Test(text, damaged_text_is_refused_or_gives_a_message_that_survives)
{
    static const char *const seeds[] = {
        "{\"s\":[\"a \\\\ "
        "\\u00e9\\n\",{\"base64\":\"/w==\"}],\"p\":[{\"x\":1.5e3}],\"b\":\"AQI=\"}\n",
        "s:\n- &a 'it''s'\n- *a\n- |\n  深 x\n- >-\n  a\n  b\np:\n- x: .inf # c\nb: [1, "
        "0x2]\n---\n{}"};
    static const char pieces[] = "{}[],:-'\"\\ \t\r\n#&*!|>%?01.eux\x7f";
    use_fields("s string[]; p Point[]; b uint8[]");
    unsigned seed = 1, accepted = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        char source[512];
        snprintf(source, sizeof source, "%s", seeds[round % COUNT(seeds)]);
        for (int edits = 1 + rand_r(&seed) % 3; edits > 0; edits--)
            source[(size_t)rand_r(&seed) % strlen(source)] =
                pieces[(size_t)rand_r(&seed) % strlen(pieces)];
        snprintf(source, sizeof source, "%s", convert(source, AS_JSON));
        if (*fault) {
            assert_contains(fault, "line ");
        } else {
            assert_survives(source);
            accepted++;
        }
    }
    assert_true(accepted > ROUNDS / 20);
}
