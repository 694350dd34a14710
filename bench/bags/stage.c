#include "bench/bags/stage.h"

#include "tools/bag/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BURST = 8000 /* well within an observer's queue */
};

static char folder[PATH_MAX + 32];
static ridl_node *node;

void stage_fail(const char *what)
{
    fprintf(stderr, "ridl-bench-bags: %s failed (%s; %s; %s)\n", what, ridl_last_error(),
            bag_last_error(), strerror(errno));
    exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void stage_close(void)
{
    ridl_node_close(node);
    remove_tree(folder);
}

void stage_open(const char *parent)
{
    char real[PATH_MAX], domain[32];
    need(realpath(parent, real));
    snprintf(folder, sizeof folder, "%s/ridl-bench-XXXXXX", real);
    need(mkdtemp(folder) && chdir(folder) == 0);
    atexit(stage_close);
    snprintf(domain, sizeof domain, "bench-bags-%d", getpid());
    setenv("RIDL_DOMAIN", domain, true);
    unsetenv("RIDL_DIR");
    need_ok(ridl_node_open("bench", NULL, &node));
}

ridl_node *stage_node(void)
{
    return node;
}

double seconds_now(void)
{
    return (double)ridl_monotonic_ns() / 1e9;
}

void publish_pose(hal_localization_pose_publisher *publisher, uint32_t number)
{
    geometry_msgs_PoseStamped *pose;
    need_ok(hal_localization_pose_loan(publisher, 0, &pose));
    pose->header.stamp.nanosec = number;
    pose->pose.position.x = number * 0.001;
    need_ok(ridl_set_string(pose, &pose->header.frame_id, "map"));
    need_ok(hal_localization_pose_publish(publisher, pose));
}

sensor_msgs_Image *loan_frame(prm_camera_depth_publisher *publisher)
{
    sensor_msgs_Image *image;
    need_ok(prm_camera_depth_loan(publisher, FRAME_BYTES, &image));
    image->width = 640;
    image->height = 480;
    image->step = 640 * 4;
    need_ok(ridl_set_string(image, &image->header.frame_id, "camera"));
    need_ok(ridl_set_string(image, &image->encoding, "32FC1"));
    need(ridl_alloc(image, &image->data, FRAME_BYTES));
    return image;
}

void record_poses(const char *path, uint32_t count)
{
    hal_localization_pose_publisher *publisher;
    bag_writer *writer;
    bag_recorder *recorder;
    bag_totals totals;
    need_ok(hal_localization_pose_provide(node, NULL, &publisher));
    need_ok(bag_create(path, NULL, &writer));
    need_ok(bag_recorder_open(node, writer, NULL, &recorder));
    for (uint32_t number = 1; number <= count; number++) {
        publish_pose(publisher, number);
        if (number % BURST == 0 || number == count)
            need_ok(bag_recorder_drain(recorder));
    }
    bag_recorder_close(recorder);
    need(bag_finish(writer, &totals) == RIDL_OK && totals.message_count == count);
    bag_free(writer);
    ridl_close(publisher);
}

struct program program_start(const char *path, const char *arguments)
{
    char program[PATH_MAX], words[PATH_MAX], *argv[16] = {program}, *rest = words;
    snprintf(program, sizeof program, "%s", path);
    snprintf(words, sizeof words, "%s", arguments);
    for (size_t i = 1; i < 15; i++)
        argv[i] = strsep(&rest, " ");
    int ends[2];
    need(pipe2(ends, O_CLOEXEC) == 0);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execv(program, argv);
        _exit(127);
    }
    close(ends[1]);
    struct program started = {pid, fdopen(ends[0], "r")};
    need(pid > 0 && started.output);
    return started;
}

double program_peak(struct program program)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", program.pid);
    FILE *status = fopen(line, "re");
    double kibibytes = 0;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kibibytes = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return kibibytes * 1024 / 1e6;
}

void program_finish(struct program program)
{
    char line[512] = "";
    while (fgets(line, sizeof line, program.output))
        continue;
    fclose(program.output);
    int status;
    if (waitpid(program.pid, &status, 0) != program.pid || status != 0)
        stage_fail(line);
}
