#include "bench/bags/figures.h"
#include "bench/bags/stage.h"
#include "tools/bag/reader.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    POSES = 100000
};

static const char *poses(bool ten_times)
{
    const char *path = ten_times ? "long" : "short";
    if (access(path, F_OK) != 0)
        record_poses(path, ten_times ? 10 * POSES : POSES);
    return path;
}

/* Gives the sum of a field, as the script does. */
static uint64_t read_poses(const char *path)
{
    bag_reader *reader;
    const ridl_type *type;
    ridl_codec *codec;
    ridl_heap_message heap = {0};
    need_ok(bag_open(path, &reader));
    need_ok(bag_type(reader, 0, &type));
    need_ok(ridl_codec_open(type, &codec));
    uint64_t sum = 0;
    for (const bag_message *message; bag_next(reader, &message) == RIDL_OK && message;) {
        need_ok(ridl_cdr_decode_heap(codec, message->data, message->size, &heap));
        sum += ((const geometry_msgs_PoseStamped *)heap.message)->header.stamp.nanosec;
    }
    ridl_free(heap.message);
    ridl_codec_close(codec);
    bag_close(reader);
    return sum;
}

/* Millions a second, opened, read and decoded. Python's start is not counted. */
static double reading_rate(bool ours)
{
    const char *path = poses(false);
    double seconds = seconds_now();
    uint64_t sum;
    if (ours) {
        sum = read_poses(path);
        seconds = seconds_now() - seconds;
    } else {
        need(symlink(ROSBAGS_SCRIPT, "read.py") == 0);
        struct program python = program_start(PYTHON, "read.py short");
        char line[128] = "", *end;
        need(fgets(line, sizeof line, python.output));
        seconds = strtod(line, &end);
        sum = strtoull(end, NULL, 10);
        program_finish(python);
        unlink("read.py");
    }
    need(sum == (uint64_t)POSES * (POSES + 1) / 2);
    return POSES / seconds / 1e6;
}

struct pair measure_reading(bool ours_first)
{
    return in_turn(reading_rate, ours_first);
}

/* Millions a second that reach a reader, from its first to its last. */
struct pair measure_playing(bool ours_first)
{
    (void)ours_first;
    char arguments[64];
    snprintf(arguments, sizeof arguments, "play %s --rate max --wait-for-readers 1", poses(true));
    hal_localization_pose_subscriber *reader;
    need_ok(hal_localization_pose_connect(stage_node(), NULL, NULL, &reader));
    struct program player = program_start(RIDL_PROGRAM, arguments);
    double start = 0;
    for (uint32_t number = 1; number <= 10 * POSES; number++) {
        const geometry_msgs_PoseStamped *pose;
        need_ok(hal_localization_pose_take(reader, RIDL_MS(10000), &pose));
        need(pose->header.stamp.nanosec == number);
        need_ok(hal_localization_pose_release(reader, pose));
        start = number == 1 ? seconds_now() : start;
    }
    double seconds = seconds_now() - start;
    program_finish(player);
    ridl_close(reader);
    return (struct pair){10 * POSES / seconds / 1e6, 1};
}

static double peak_of_cat(bool ten_times)
{
    char arguments[64], block[1 << 16];
    snprintf(arguments, sizeof arguments, "bag cat --json %s", poses(ten_times));
    struct program cat = program_start(RIDL_PROGRAM, arguments);
    double peak = 0;
    for (size_t blocks = 0; fread(block, 1, sizeof block, cat.output) > 0; blocks++) {
        double now = blocks % 16 ? 0 : program_peak(cat);
        peak = MAX(peak, now);
    }
    program_finish(cat);
    return peak;
}

struct pair measure_reading_memory(bool ours_first)
{
    return in_turn(peak_of_cat, ours_first);
}
