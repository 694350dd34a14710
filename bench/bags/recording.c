#include "bench/bags/figures.h"
#include "bench/bags/stage.h"
#include "bench/report/statistics.h"
#include "tools/bag/reader.h"
#include "tools/bag/recorder.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    FRAMES = 400,
    SLOTS_WARMED = 64,
    LIVE_BLOCKS = 9,
    LIVE_SAMPLES = 80,
    LIVE_WARM_UP = 30
};

static void publish_frame(prm_camera_depth_publisher *publisher, bool fills)
{
    sensor_msgs_Image *image = loan_frame(publisher);
    if (fills)
        memset(ridl_items(image, &image->data), 1, FRAME_BYTES);
    need_ok(prm_camera_depth_publish(publisher, image));
}

static double seconds_to_record_frames(void)
{
    prm_camera_depth_publisher *publisher;
    bag_writer *writer;
    bag_recorder *recorder;
    bag_totals totals;
    need_ok(prm_camera_depth_provide(stage_node(), NULL, &publisher));
    for (size_t i = 0; i < SLOTS_WARMED; i++)
        publish_frame(publisher, true);
    need_ok(bag_create("frames", NULL, &writer));
    need_ok(bag_recorder_open(stage_node(), writer, NULL, &recorder));
    double start = seconds_now();
    for (size_t i = 0; i < FRAMES; i++) {
        publish_frame(publisher, false);
        need_ok(bag_recorder_drain(recorder));
    }
    need(bag_finish(writer, &totals) == RIDL_OK && totals.message_count == FRAMES);
    double seconds = seconds_now() - start;
    bag_recorder_close(recorder);
    bag_free(writer);
    ridl_close(publisher);
    return seconds;
}

static double seconds_to_write_frames(void)
{
    static char pixels[FRAME_BYTES];
    memset(pixels, 1, sizeof pixels);
    int fd = open("frames", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    double start = seconds_now();
    for (size_t i = 0; i < FRAMES; i++)
        need(write(fd, pixels, sizeof pixels) == sizeof pixels);
    need(fdatasync(fd) == 0);
    double seconds = seconds_now() - start;
    close(fd);
    return seconds;
}

/* MB a second, until all is on the disk. */
static double frame_rate(bool ours)
{
    double seconds = ours ? seconds_to_record_frames() : seconds_to_write_frames();
    remove_tree("frames");
    return FRAMES * FRAME_BYTES / seconds / 1e6;
}

struct pair measure_frames(bool ours_first)
{
    return in_turn(frame_rate, ours_first);
}

static struct program start_recorder(void)
{
    struct program recorder = program_start(RIDL_PROGRAM, "record -o live --exclude unrecorded");
    for (char line[256] = ""; !strstr(line, "writing");)
        need(fgets(line, sizeof line, recorder.output));
    return recorder;
}

/* Gives the number of messages in its bag. */
static uint64_t stop_recorder(struct program recorder)
{
    kill(recorder.pid, SIGINT);
    program_finish(recorder);
    bag_reader *reader;
    need_ok(bag_open("live", &reader));
    uint64_t count = bag_summary_of(reader)->message_count;
    bag_close(reader);
    remove_tree("live");
    return count;
}

/* In a burst each millisecond. Gives the seconds that it took. */
static double publish_paced(hal_localization_pose_publisher *publisher, uint32_t bursts,
                            uint32_t burst)
{
    int64_t start = ridl_monotonic_ns();
    for (uint32_t i = 1; i <= bursts; i++) {
        int64_t due = start + RIDL_MS(i);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){due / RIDL_MS(1000), due % RIDL_MS(1000)}, NULL);
        for (uint32_t n = 0; n < burst; n++)
            publish_pose(publisher, n);
    }
    return (double)(ridl_monotonic_ns() - start) / 1e9;
}

/* Millions a second that reach the bag of `ridl record`, of the two million that are published. */
struct pair measure_poses(bool ours_first)
{
    (void)ours_first;
    hal_localization_pose_publisher *publisher;
    need_ok(hal_localization_pose_provide(stage_node(), NULL, &publisher));
    struct program recorder = start_recorder();
    double seconds = publish_paced(publisher, 1000, 2000);
    double recorded = (double)stop_recorder(recorder);
    ridl_close(publisher);
    return (struct pair){recorded / seconds / 1e6, 1};
}

static double peak_of_recorder(bool ten_times)
{
    hal_localization_pose_publisher *publisher;
    need_ok(hal_localization_pose_provide(stage_node(), NULL, &publisher));
    struct program recorder = start_recorder();
    publish_paced(publisher, ten_times ? 2000 : 200, 250);
    double peak = program_peak(recorder);
    need(stop_recorder(recorder) > 0);
    ridl_close(publisher);
    return peak;
}

struct pair measure_recording_memory(bool ours_first)
{
    return in_turn(peak_of_recorder, ours_first);
}

/* Two like streams take turns, in short blocks, since the machine's mood changes within seconds. */
struct live {
    hal_localization_pose_publisher *publishers[2]; /* by whether it is recorded */
    hal_localization_pose_subscriber *subscribers[2];
    bool recorded_first;
    double medians[2][LIVE_BLOCKS]; /* microseconds */
};

static void *read_live(void *argument)
{
    struct live *live = argument;
    for (size_t block = 0; block < 2 * LIVE_BLOCKS; block++) {
        bool is_recorded = block % 2 != live->recorded_first;
        hal_localization_pose_subscriber *subscriber = live->subscribers[is_recorded];
        double times[LIVE_SAMPLES];
        for (size_t i = 0; i < LIVE_SAMPLES; i++) {
            const geometry_msgs_PoseStamped *pose;
            need_ok(hal_localization_pose_take(subscriber, RIDL_MS(5000), &pose));
            int64_t now = ridl_monotonic_ns();
            times[i] = (double)(now - ridl_info(subscriber, pose).publish_time) / 1e3;
            hal_localization_pose_release(subscriber, pose);
        }
        live->medians[is_recorded][block / 2] =
            median(times + LIVE_WARM_UP, LIVE_SAMPLES - LIVE_WARM_UP);
    }
    return NULL;
}

/* The recorder leaves the other stream out, and is stopped while that has its turn. */
struct pair measure_live_reader(bool ours_first)
{
    struct live live = {.recorded_first = ours_first};
    ridl_node *nodes[2];
    for (size_t i = 0; i < 2; i++) {
        const char *name = i ? "recorded" : "unrecorded";
        need_ok(ridl_node_open(name, NULL, &nodes[i]));
        need_ok(hal_localization_pose_provide(nodes[i], NULL, &live.publishers[i]));
        need_ok(hal_localization_pose_connect(nodes[i], name, NULL, &live.subscribers[i]));
    }
    struct program recorder = start_recorder();
    pthread_t reader;
    need(pthread_create(&reader, NULL, read_live, &live) == 0);
    for (size_t block = 0; block < 2 * LIVE_BLOCKS; block++) {
        bool is_recorded = block % 2 != ours_first;
        kill(recorder.pid, is_recorded ? SIGCONT : SIGSTOP);
        publish_paced(live.publishers[is_recorded], LIVE_SAMPLES, 1);
    }
    pthread_join(reader, NULL);
    kill(recorder.pid, SIGCONT);
    need(stop_recorder(recorder) == LIVE_BLOCKS * LIVE_SAMPLES);
    ridl_node_close(nodes[0]);
    ridl_node_close(nodes[1]);
    return (struct pair){median(live.medians[true], LIVE_BLOCKS),
                         median(live.medians[false], LIVE_BLOCKS)};
}
