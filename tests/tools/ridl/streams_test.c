/* echo, hz and pub */
#include "robonix/hal/localization/pose.h"
#include "tests/runtime/contracts/random.h"
#include "tests/tools/tool.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <unistd.h>

TOOL_SUITE(streams);

static void *provide(const char *node, const char *id)
{
    return open_end(open_node(node), load_contract(NULL, id, NULL), NULL);
}

static void *provide_poses(size_t tools)
{
    void *publisher = provide("tracker", "robonix/hal/localization/pose");
    assert_ok(ridl_wait_for_peers(publisher, tools, PATIENCE));
    return publisher;
}

static void publish_poses(void *publisher, int first, int last)
{
    for (int number = first; number <= last; number++) {
        void *loan;
        assert_ok(ridl_loan(publisher, 0, &loan));
        geometry_msgs_PoseStamped *pose = loan;
        pose->header.stamp.sec = number;
        pose->pose.position.x = number / 2.0;
        assert_ok(ridl_publish(publisher, pose));
    }
}

static void write_notes_contract(const char *role)
{
    char text[256];
    snprintf(text, sizeof text,
             "namespace trial\nstream notes { %s text string; %s marks int16[]; version 1.0; }",
             role, role);
    write_contract("notes", text);
}

TransportTest(streams, echo_prints_a_later_provider_as_yaml_json_or_one_field)
{
    struct tool *yaml = tool_start("ridl echo localization/pose --count 1");
    struct tool *json = tool_start("ridl echo tracker:pose --json -n 2 --field pose.position");
    struct tool *field = tool_start("ridl echo pose --field pose.position.x");
    publish_poses(provide_poses(3), 1, 2);
    assert_contains(tool_finish(yaml, 0), "pose:\n  position:\n    x: 0.5\n    y: 0.0\n");
    assert_same_text(tool_finish(json, 0),
                     "{\"x\":0.5,\"y\":0.0,\"z\":0.0}\n{\"x\":1.0,\"y\":0.0,\"z\":0.0}\n");
    tool_await(field, "1.0\n---\n");
    assert_same_text(tool_interrupt(field, 0), "0.5\n---\n1.0\n---\n");
}

Test(streams, echo_needs_no_files_shortens_arrays_and_hides_control_characters)
{
    write_notes_contract("output");
    struct tool *echo = tool_start("env -u RIDL_PATH ridl echo notes --once --timeout 60");
    struct tool *pub =
        tool_start("ridl pub notes -r 200 \"{text: \\\"\\e[2J\\\", marks: [$(seq -s, 40)]}\"");
    assert_contains(tool_finish(echo, 0), "text: \"\\u001b[2J\"\nmarks: [1, 2, ");
    assert_contains(echo->text, " 36, (4 more)]\n---\n");
    assert_contains(assert_shell(0, "ridl echo notes --once --full"), " 39, 40]\n");
    assert_same_text(assert_shell(0, "ridl echo notes --once --json --field 'marks[39]'"), "40\n");
    assert_same_text(tool_interrupt(pub, 0), "");
}

Test(streams, echo_refuses_a_wrong_field_and_fails_when_its_time_is_up)
{
    assert_contains(assert_shell(1, "ridl echo pose --field pose.postion"), "mean 'position'?");
    assert_contains(assert_shell(1, "ridl echo pose --field 'pose[0]'"), "is not an array");
    assert_contains(assert_shell(1, "ridl echo pose --timeout 10ms"), "nothing came for 0.01 s");
    assert_contains(assert_shell(2, "ridl echo pose --count -1"), "--count takes a whole number");
    assert_contains(assert_shell(2, "ridl echo pose --jsno"), "did you mean '--json'?");
    provide("left", "robonix/hal/localization/pose");
    provide("right", "robonix/hal/localization/pose");
    assert_contains(assert_shell(1, "ridl echo pose"), "name one:\n  left:pose\n  right:pose\n");
}

Test(streams, echo_ends_quietly_when_its_pipe_closes_on_a_quiet_channel)
{
    struct tool *pipeline = tool_start("bash -o pipefail -c 'ridl echo pose | head -1'");
    publish_poses(provide_poses(1), 1, 1);
    assert_same_text(tool_finish(pipeline, 0), "header:\n");
}

Test(streams, frozen_tools_hold_nothing_up_and_account_for_every_sample)
{
    struct tool *echo = tool_start("ridl echo pose --json --field header.stamp.sec");
    struct tool *hz = tool_start("ridl hz pose --json --count 50000");
    void *publisher = provide_poses(3);
    publish_poses(publisher, 1, 1);
    tool_await(echo, "1\n");
    child_pause(echo->child);
    child_pause(hz->child);
    publish_poses(publisher, 2, 50000);
    child_resume(echo->child);
    child_resume(hz->child);
    assert_contains(tool_finish(hz, 0), "{\"total\":true,\"samples\":50000,\"lost\":");
    assert_true(!strstr(hz->text, "50000,\"lost\":0"));

    tool_await(echo, "50000\n");
    const char *missed = strstr(tool_interrupt(echo, 0), "missed ");
    assert_true(missed);
    long lines = 0;
    for (const char *at = echo->text; (at = strchr(at, '\n')); at++)
        lines++;
    assert_equal(lines - 1 + strtol(missed + strlen("missed "), NULL, 10), 50000);
}

static double figure(const char *json, const char *key)
{
    assert_contains(json, key);
    return strtod(strstr(json, key) + strlen(key) + 2, NULL);
}

Test(streams, hz_takes_its_figures_from_the_publish_times)
{
    struct tool *hz = tool_start("ridl hz pose --json --count 3 --interval 1h");
    void *publisher = provide_poses(2);
    ridl_subscriber *reader = open_end(open_node("reader"), ridl_contract_of(publisher), "tracker");
    double times[3];
    ridl_observation seen;
    for (int i = 0; i < 3; i++) {
        const void *pose;
        usleep(15000 * (unsigned)i);
        publish_poses(publisher, i, i);
        assert_ok(ridl_take(reader, PATIENCE, &pose));
        assert_ok(ridl_observed(reader, pose, &seen));
        times[i] = (double)ridl_info(reader, pose).publish_time;
    }
    const char *json = tool_finish(hz, 0);
    double rate = 2e9 / (times[2] - times[0]);
    cr_assert_float_eq(figure(json, "rate_hz"), rate, 0.001);
    cr_assert_float_eq(figure(json, "bytes_per_s"), rate * (double)seen.size, 0.001);
    cr_assert_float_eq(figure(json, "jitter_ns"),
                       fabs(times[2] - 2 * times[1] + times[0]) / M_SQRT2, 1);
}

Test(streams, hz_prints_a_table_with_latencies_until_ctrl_c)
{
    struct tool *pub = tool_start("ridl pub pose --rate 200 {}");
    struct tool *table = tool_start("ridl hz pose --interval 20ms");
    struct tool *json = tool_start("ridl hz pose --interval 20ms --json");
    tool_await(table, "samples    lost        rate      jitter   bandwidth latency p50");
    tool_await(table, "Hz ");
    assert_contains(tool_interrupt(table, 0), "in all:\n");
    assert_eventually(figure(tool_await(json, "latency_p50_ns") + json->seen - 14, "p50_ns") > 0);
    tool_interrupt(json, 0);
    tool_interrupt(pub, 0);
}

static void restart_notes(struct tool *echo, const char *field, const char *value)
{
    char text[128];
    snprintf(text, sizeof text, "namespace trial\nstream notes { output %s; version 1.0; }", field);
    write_contract("notes", text);
    struct tool *pub = tool_start("ridl pub notes --rate 200 '%s'", value);
    tool_await(echo, value);
    tool_interrupt(pub, 0);
}

TransportTest(streams, echo_and_hz_follow_a_provider_that_comes_back_with_another_type)
{
    write_notes_contract("output");
    struct tool *echo = tool_start("env -u RIDL_PATH ridl echo notes --timeout 60 --json");
    struct tool *hz = tool_start("env -u RIDL_PATH ridl hz notes --timeout 60 --count 1");
    struct tool *field = tool_start("env -u RIDL_PATH ridl echo notes --timeout 60 --field text");
    void *first = provide("first", "trial/notes");
    assert_ok(ridl_wait_for_peers(first, 4, PATIENCE));
    ridl_close(first);
    restart_notes(echo, "height int8", "{\"height\":3}");
    restart_notes(echo, "width float32", "{\"width\":0.5}");
    struct tool *pub = tool_start("ridl pub notes --rate 200 {}");
    tool_await(echo, "{\"width\":0.0}");
    assert_contains(tool_finish(field, 1), "no field 'text'");
    assert_contains(tool_finish(hz, 0), "trial/notes has changed");
    tool_interrupt(echo, 0);
    tool_interrupt(pub, 0);
}

Test(streams, hz_counts_where_reserved_memory_has_no_room_for_its_latency_probe)
{
    setenv("RIDL_TRANSPORT", "socket", 1);
    ridl_publisher *publisher;
    ridl_publisher_options reserved = {.max_size = 1 << 20, .max_readers = 1};
    assert_ok(ridl_provide_publisher(open_node("tracker"),
                                     load_contract(NULL, "robonix/hal/localization/pose", NULL),
                                     &reserved, &publisher));
    struct tool *hz = tool_start("ridl hz pose --json --count 3 --interval 1h");
    tool_await(hz, "latency is not measured: ");
    publish_poses(publisher, 1, 3);
    assert_contains(tool_finish(hz, 0), "{\"total\":true,\"samples\":3,\"lost\":0");
}

Test(streams, echo_into_pub_gives_equal_messages_of_every_catalog_type)
{
    assert_shell(0, "{ echo 'namespace trial\nstream all {'; (cd '" TEST_SOURCE_DIR
                    "/ridlc/catalog' && "
                    "for file in */*/*.msg */*/*.srv */*/*.action; do case $file in "
                    "*.msg) parts=.;; *.srv) parts='_Request _Response';; "
                    "*) parts='_Goal _Result _Feedback';; esac; for part in $parts; do "
                    "echo \"output f$((n += 1)) ${file%%.*}${part#.};\"; done; done); "
                    "echo 'version 1.0; }'; } >all.ridl");
    setenv("RIDL_PATH", ".", 1);
    const ridl_contract *all = load_contract(NULL, "trial/all", NULL);
    assert_true(all->types[RIDL_ROLE_OUTPUT]->field_count > 130);
    ridl_publisher *source = open_end(open_node("source"), all, NULL);
    unsetenv("RIDL_PATH");
    for (unsigned form = 0; form < 2; form++) {
        const char *name = form ? "full" : "json";
        ridl_subscriber *copies = open_end(open_node(name), all, name);
        struct tool *pipeline = tool_start(
            "sh -c 'ridl echo source:all -n 4 --%s | ridl pub --timeout 60 %s:all'", name, name);
        assert_ok(ridl_wait_for_peers(source, 1, PATIENCE));
        for (unsigned seed = 4 * form; seed < 4 * form + 4; seed++) {
            struct recipe recipe = {all, RIDL_ROLE_OUTPUT, seed};
            void *loan;
            const void *copy;
            assert_ok(ridl_loan(source, random_room(recipe), &loan));
            random_fill(recipe, loan);
            assert_ok(ridl_publish(source, loan));
            assert_ok(ridl_take(copies, PATIENCE, &copy));
            random_check(recipe, copy);
        }
        assert_same_text(tool_finish(pipeline, 0), "");
        assert_eventually(ridl_peer_count(source) == 0);
    }
}

static void assert_note(ridl_subscriber *subscriber, const char *text)
{
    const void *note;
    assert_ok(ridl_take(subscriber, PATIENCE, &note));
    assert_same_text(ridl_string(note, note), text);
    assert_ok(ridl_release(subscriber, note));
}

Test(streams, pub_reaches_an_input_stream_and_stops_at_a_fault)
{
    write_notes_contract("input");
    ridl_subscriber *notes = provide("desk", "trial/notes");
    assert_same_text(assert_shell(0, "ridl pub notes 'text: twice' --count 2"), "");
    assert_note(notes, "twice");
    assert_note(notes, "twice");
    assert_same_text(
        assert_shell(1, "printf 'text: good\n---\nmarks: [1, 40000]' | ridl pub notes"),
        "ridl pub: standard input: line 3: marks[1]: '40000' is out of range: int16 "
        "is from -32768 to 32767\n");
    assert_note(notes, "good");
    assert_contains(assert_shell(1, "ridl pub notes </dev/null"), "it is empty");
    assert_contains(assert_shell(1, "ridl pub dsek:notes {} --timeout 0"), "mean desk:notes?");
    assert_contains(assert_shell(1, "ridl pub notes -f absent"), "cannot read absent: No such");
    assert_contains(assert_shell(1, "ridl pub ping {}"), "is a query; try 'ridl call'");
    assert_contains(assert_shell(2, "ridl pub notes text: a"), "give one message, in quotes");
    assert_status(ridl_take(notes, 0, &(const void *){NULL}), RIDL_TIMEOUT, NULL);
}

Test(streams, pub_loses_nothing_to_a_slow_reader_and_fails_with_none)
{
    write_notes_contract("output");
    assert_contains(assert_shell(1, "ridl pub notes {} --timeout 0"), "waiting for a reader");
    ridl_subscriber *notes =
        open_end(open_node("desk"), load_contract(NULL, "trial/notes", NULL), "pen");
    assert_shell(0, "seq -f '{text: n%%g}' 3000 >notes.yaml");
    struct tool *pub = tool_start("ridl pub pen:notes --file notes.yaml --timeout 60");
    for (int i = 1; i <= 3000; i++) {
        char text[16];
        snprintf(text, sizeof text, "n%d", i);
        assert_note(notes, text);
        if (i == 1)
            usleep(100000);
    }
    tool_finish(pub, 0);
}

Test(streams, files_as_people_save_them_work_under_a_decimal_comma)
{
    assert_shell(0,
                 "mkdir -p 'мои файлы/lab/msg' && cd 'мои файлы' && B='\\357\\273\\277' && "
                 "printf \"$B# 温度\r\nfloat64\tlevel 0.5\r\nfloat32 gain\" >lab/msg/Tank.msg && "
                 "printf \"${B}namespace lab\r\nstream tank {\r\n\toutput t lab/msg/Tank; // é\r\n"
                 "\tversion 1.0;\r\n}\" >tank.ridl && "
                 "printf \"$B# é\r\ngain:\t1.25\r\n\" >'a b.yaml' && "
                 "printf \"$B{\r\n\t\\\"gain\\\": 1.25\r\n}\" >'a b.json'");
    setenv("RIDL_PATH", "мои файлы", 1);
    use_decimal_comma();
    for (int i = 0; i < 2; i++) {
        struct tool *echo = tool_start("ridl echo n%d:tank --once --json", i);
        assert_shell(0, "ridl pub n%d:tank --timeout 59.5 -f 'мои файлы/a b.%s'", i,
                     i ? "json" : "yaml");
        assert_same_text(tool_finish(echo, 0), "{\"level\":0.5,\"gain\":1.25}\n");
    }
}

/* Gives what echo said. The file has two pixels. */
static const char *save(const char *image, int status, uint8_t rgb[6])
{
    static int count;
    count++;
    struct tool *echo = tool_start("ridl echo n%d:camera/depth --png out.png", count);
    assert_shell(0, "ridl pub n%d:camera/depth --timeout 60 '{%s}'", count, image);
    tool_finish(echo, status);
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (rgb) {
        assert_true(png_image_begin_read_from_file(&png, "out.png") && png.width * png.height == 2);
        png.format = PNG_FORMAT_RGB;
        assert_true(png_image_finish_read(&png, NULL, rgb, 0, NULL));
    }
    return echo->text;
}

Test(streams, echo_saves_colour_and_depth_frames_as_png)
{
    uint8_t rgb[6];
    save("encoding: bgr8, width: 1, height: 2, step: 4, data: [1,2,3,0, 4,5,6,0]", 0, rgb);
    assert_true(memcmp(rgb, (uint8_t[]){3, 2, 1, 6, 5, 4}, 6) == 0);
    assert_contains(save("encoding: 16UC1, width: 2, height: 1, step: 4, is_bigendian: 1, "
                         "data: [3, 232, 7, 208]",
                         0, rgb),
                    "red is 1 m, and blue 2 m");
    assert_true(rgb[0] > rgb[2] && rgb[3] < rgb[5]);
    save("encoding: 32FC1, width: 2, height: 1, step: 8, data: [0,0,192,127, 0,0,128,63]", 0, rgb);
    assert_true(all_bytes_are(rgb, 3, 0) && rgb[3] > 0);
    assert_contains(save("encoding: rgb8, width: 9, height: 9, step: 27, data: [1]", 1, NULL),
                    "1 bytes are no 9 x 9 image");
    assert_contains(save("encoding: h264", 1, NULL), "cannot save the encoding 'h264'");
    assert_contains(assert_shell(1, "ridl echo rgbd --png out.png"), "its field 'depth' is");
    tool_start("ridl pub rgb '{encoding: mono8, width: 1, height: 1, step: 1, data: [7]}'");
    assert_same_text(assert_shell(0, "ridl echo rgb --png - | head -c 4"), "\x89PNG");
}
