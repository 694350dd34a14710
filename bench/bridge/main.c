/* Latency to a Cyclone DDS reader: from a ridl publisher through one bridge, and from a native
 * publisher of the same message. The two streams run at once, half a period apart. */
#include "bench/report/statistics.h"
#include "bench/subjects/heap.h"
#include "bench/subjects/sandbox.h"
#include "bench/subjects/subject.h"

#include "cyclonedds.h"
#include "robonix/hal/localization/pose.h"
#include "robonix/prm/camera/depth.h"

#include <dds/dds.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LIMIT 1.25
#define WARM_UP RIDL_MS(700)

/* What the bridge uses on loopback. */
#define SETTINGS                                                                                   \
    "<Gen><Interfaces><NetworkInterface name='lo'/></Interfaces><AllowMulticast>false</>"          \
    "<MaxMessageSize>65500B</><FragmentSize>65000B</></Gen>"                                       \
    "<Disc><ParticipantIndex>auto</><Peers><Peer address='127.0.0.1'/></Peers></Disc>"             \
    "<Internal><SocketReceiveBufferSize max='16MB'/></Internal>"

enum {
    WIDTH = 640,
    HEIGHT = 480,
    FRAME_SIZE = WIDTH * HEIGHT * 4,
    MOST_SECONDS = 60,
    MOST_SAMPLES = (MOST_SECONDS + 1) * 1000
};

enum load {
    POSE,
    DEPTH,
    LOAD_COUNT
};

enum source {
    NATIVE,
    BRIDGED,
    SOURCE_COUNT
};

static const struct {
    const char *name, *type, *topics[SOURCE_COUNT];
    const dds_topic_descriptor_t *descriptor;
    int64_t period;
} loads[] = {
    {"pose, 1 kHz",
     "geometry_msgs::msg::dds_::PoseStamped_",
     {"rt/native_pose", "rt/pose"},
     &cyclone_PoseStamped_desc,
     RIDL_MS(1)},
    {"depth, 30 Hz",
     "sensor_msgs::msg::dds_::Image_",
     {"rt/native_depth", "rt/depth"},
     &cyclone_Image_desc,
     RIDL_MS(1000) / 30},
};

/* Shared with the reader's process. */
static struct row {
    _Atomic size_t count;
    double ns[MOST_SAMPLES];
} (*latencies)[SOURCE_COUNT];

void subject_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("ridl-bench-bridge: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static dds_return_t need_dds(dds_return_t result)
{
    if (result < 0)
        subject_skip("Cyclone DDS: %s", dds_strretcode(result));
    return result;
}

static void need_ridl(ridl_status status)
{
    if (status != RIDL_OK)
        subject_skip("%s", ridl_last_error());
}

static dds_entity_t join_domain(void)
{
    need_dds(dds_create_domain(0, SETTINGS));
    return need_dds(dds_create_participant(0, NULL, NULL));
}

static dds_entity_t open_end(dds_entity_t participant, enum load load, enum source source,
                             bool is_writer)
{
    dds_topic_descriptor_t type = *loads[load].descriptor;
    type.m_typename = loads[load].type;
    dds_entity_t topic =
        need_dds(dds_create_topic(participant, &type, loads[load].topics[source], NULL, NULL));
    dds_qos_t *qos = dds_create_qos();
    dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_INFINITY);
    dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, 64);
    dds_entity_t made = is_writer ? dds_create_writer(participant, topic, qos, NULL)
                                  : dds_create_reader(participant, topic, qos, NULL);
    dds_delete_qos(qos);
    return need_dds(made);
}

static void read_all(void)
{
    static cyclone_PoseStamped pose;
    static cyclone_Image frame;
    dds_entity_t participant = join_domain(), readers[LOAD_COUNT * SOURCE_COUNT];
    dds_entity_t wait_set = need_dds(dds_create_waitset(participant));
    for (unsigned i = 0; i < LOAD_COUNT * SOURCE_COUNT; i++) {
        readers[i] = open_end(participant, i / SOURCE_COUNT, i % SOURCE_COUNT, false);
        dds_entity_t has_data = need_dds(dds_create_readcondition(readers[i], DDS_ANY_STATE));
        need_dds(dds_waitset_attach(wait_set, has_data, i));
    }
    for (dds_attach_t i; need_dds(dds_waitset_wait(wait_set, &i, 1, DDS_INFINITY)) >= 0;) {
        void *sample = i / SOURCE_COUNT == POSE ? (void *)&pose : &frame;
        dds_sample_info_t info;
        if (need_dds(dds_take(readers[i], &sample, &info, 1, 1)) == 0 || !info.valid_data)
            continue;
        const cyclone_Time *stamp = sample; /* both begin with one */
        int64_t ns = ridl_monotonic_ns() - DDS_SECS(stamp->sec) - stamp->nanosec;
        struct row *row = &latencies[i / SOURCE_COUNT][i % SOURCE_COUNT];
        if (stamp->sec || stamp->nanosec) { /* not warming up */
            row->ns[row->count] = (double)ns;
            row->count++;
        }
    }
}

static void be_bridge(void)
{
    char self[PATH_MAX], ridl[PATH_MAX + 8];
    snprintf(ridl, sizeof ridl, "%s/ridl", realpath("/proc/self/exe", self) ? dirname(self) : ".");
    execl(ridl, "ridl", "bridge", "ros2", "--domain=0", "--to-ros=pose", "--to-ros=depth", NULL);
    subject_skip("cannot run %s: %s", ridl, strerror(errno));
}

static pid_t start(void (*run)(void))
{
    pid_t pid = fork();
    if (pid < 0)
        subject_skip("cannot fork: %s", strerror(errno));
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        run();
        _exit(EXIT_FAILURE);
    }
    return pid;
}

struct writers {
    dds_entity_t native[LOAD_COUNT];
    void *bridged[LOAD_COUNT];
    bool is_timed;
};

/* Last before the hand-off, so that neither side is charged for making the message. */
#define STAMP(message, writers)                                                                    \
    do {                                                                                           \
        int64_t now = (writers)->is_timed ? ridl_monotonic_ns() : 0;                               \
        (message)->header.stamp.sec = (int32_t)(now / DDS_NSECS_IN_SEC);                           \
        (message)->header.stamp.nanosec = (uint32_t)(now % DDS_NSECS_IN_SEC);                      \
    } while (0)

static void send_native(const struct writers *writers, enum load load, int shade)
{
    static uint8_t pixels[FRAME_SIZE];
    static char frame_id[] = "map", encoding[] = "32FC1";
    if (load == POSE) {
        cyclone_PoseStamped pose = {.header.frame_id = frame_id, .pose.position.x = shade};
        STAMP(&pose, writers);
        need_dds(dds_write(writers->native[load], &pose));
        return;
    }
    cyclone_Image frame = {
        .header.frame_id = frame_id,
        .encoding = encoding,
        .data = {FRAME_SIZE, FRAME_SIZE, memset(pixels, shade, FRAME_SIZE), false}};
    STAMP(&frame, writers);
    need_dds(dds_write(writers->native[load], &frame));
}

static void send_bridged(const struct writers *writers, enum load load, int shade)
{
    void *publisher = writers->bridged[load];
    if (load == POSE) {
        geometry_msgs_PoseStamped *pose;
        need_ridl(hal_localization_pose_loan(publisher, 0, &pose));
        ridl_set_string(pose, &pose->header.frame_id, "map");
        pose->pose.position.x = shade;
        STAMP(pose, writers);
        need_ridl(hal_localization_pose_publish(publisher, pose));
        return;
    }
    sensor_msgs_Image *frame;
    need_ridl(prm_camera_depth_loan(publisher, FRAME_SIZE, &frame));
    ridl_set_string(frame, &frame->header.frame_id, "map");
    ridl_set_string(frame, &frame->encoding, "32FC1");
    memset(ridl_alloc(frame, &frame->data, FRAME_SIZE), shade, FRAME_SIZE);
    STAMP(frame, writers);
    need_ridl(prm_camera_depth_publish(publisher, frame));
}

/* Gives how many timed samples each source sent. */
static size_t send_all(struct writers *writers, enum load load, int64_t duration)
{
    size_t count = 0;
    int64_t begun = ridl_monotonic_ns(), due = begun;
    for (int shade = 0; due < begun + WARM_UP + duration; shade++) {
        writers->is_timed = due > begun + WARM_UP;
        count += writers->is_timed;
        for (enum source source = 0; source < SOURCE_COUNT; source++) {
            due += loads[load].period / SOURCE_COUNT;
            struct timespec until = {due / DDS_NSECS_IN_SEC, due % DDS_NSECS_IN_SEC};
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
            (source == NATIVE ? send_native : send_bridged)(writers, load, shade);
        }
    }
    usleep(200000);
    return count;
}

static bool report(enum load load, size_t sent)
{
    double medians[SOURCE_COUNT], tails[SOURCE_COUNT];
    size_t lost[SOURCE_COUNT];
    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        size_t count = latencies[load][source].count;
        if (count == 0)
            subject_skip("no sample of %s arrived", loads[load].topics[source]);
        medians[source] = median(latencies[load][source].ns, count) / 1000;
        tails[source] = percentile(latencies[load][source].ns, count, 990) / 1000;
        lost[source] = sent - count;
    }
    double ratio = medians[BRIDGED] / medians[NATIVE];
    bool holds = ratio <= LIMIT && lost[BRIDGED] == 0;
    printf("%-13s %7zu", loads[load].name, sent);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        printf("  %8.1f %8.1f %4zu", medians[source], tails[source], lost[source]);
    printf("  %5.2fx  %s\n", ratio, holds ? "holds" : "MISSED");
    return holds;
}

static void open_writers(ridl_node *node, struct writers *writers)
{
    hal_localization_pose_publisher *poses;
    prm_camera_depth_publisher *frames;
    need_ridl(hal_localization_pose_provide(node, NULL, &poses));
    need_ridl(prm_camera_depth_provide(node, NULL, &frames));
    *writers = (struct writers){.bridged = {poses, frames}};
    dds_entity_t participant = join_domain();
    for (enum load load = 0; load < LOAD_COUNT; load++) {
        writers->native[load] = open_end(participant, load, NATIVE, true);
        need_ridl(ridl_wait_for_peers(writers->bridged[load], 1, RIDL_MS(10000)));
    }
}

static long parse_seconds(int argc, char **argv)
{
    char *rest = NULL;
    long seconds = argc == 3 && !strcmp(argv[1], "--seconds") ? strtol(argv[2], &rest, 10) : 5;
    if (argc == 1 || (rest && !*rest && seconds >= 1 && seconds <= MOST_SECONDS))
        return seconds;
    puts("Usage: ridl-bench-bridge [--seconds N]\n"
         "Time poses and depth frames through `ridl bridge ros2` against a native Cyclone DDS\n"
         "publisher, each for N seconds: 5 by default, and 60 at most.");
    exit(strcmp(argv[1], "--help") == 0 ? EXIT_SUCCESS : 2);
}

int main(int argc, char **argv)
{
    long seconds = parse_seconds(argc, argv);
    char folder[] = "/tmp/ridl-bench-bridge.XXXXXX";
    sandbox_network();
    heap_keep_freed_memory();
    latencies = mmap(NULL, LOAD_COUNT * sizeof *latencies, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (latencies == MAP_FAILED || !mkdtemp(folder))
        subject_skip("cannot prepare: %s", strerror(errno));
    setenv("RIDL_DIR", folder, true);
    unsetenv("CYCLONEDDS_URI");
    pid_t reader = start(read_all), bridge = start(be_bridge);

    ridl_node *node;
    struct writers writers;
    size_t sent[LOAD_COUNT];
    need_ridl(ridl_node_open("bench", NULL, &node));
    open_writers(node, &writers);
    for (enum load load = 0; load < LOAD_COUNT; load++)
        sent[load] = send_all(&writers, load, DDS_SECS(seconds));
    kill(bridge, SIGINT);
    waitpid(bridge, NULL, 0);
    kill(reader, SIGKILL);
    waitpid(reader, NULL, 0);
    ridl_node_close(node);
    for (int i = 0; i < 300 && rmdir(folder) != 0 && errno != ENOENT; i++)
        usleep(10000); /* the broker is clearing it */

    printf("\nMicroseconds from publish to a sleeping reader's take. The limit is %.2fx at p50.\n"
           "%21s  %-22s  %s\n%-13s %7s  %8s %8s %4s  %8s %8s %4s  %6s\n",
           LIMIT, "", "  native Cyclone DDS", "  ridl and a bridge", "", "samples", "p50", "p99",
           "lost", "p50", "p99", "lost", "ratio");
    bool holds = report(POSE, sent[POSE]);
    return report(DEPTH, sent[DEPTH]) && holds ? EXIT_SUCCESS : EXIT_FAILURE;
}
