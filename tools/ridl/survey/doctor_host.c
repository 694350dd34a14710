#include "tools/ridl/survey/doctor.h"

#include "tools/ridl/console.h"
#include "tools/ridl/figures.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/io_uring.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LINE_SIZE = 512,
    LEAST_MEMORY = 256 << 20, /* a 4K stream's slots take 200 MiB */
    LEAST_DESCRIPTORS = 1024,
};

/* What follows `key` on the first line that begins with it; "" if there is none. */
static const char *read_line(const char *path, const char *key, char line[LINE_SIZE])
{
    FILE *file = fopen(path, "re");
    bool is_found = false;
    while (file && !is_found && fgets(line, LINE_SIZE, file))
        is_found = strncmp(line, key, strlen(key)) == 0;
    if (file)
        fclose(file);
    if (!is_found)
        return "";
    line[strcspn(line, "\n")] = 0;
    return line + strlen(key);
}

static bool file_says(const char *path, const char *value)
{
    char line[LINE_SIZE];
    return strcmp(read_line(path, "", line), value) == 0;
}

/* -1 if there is no such number. */
static int64_t read_number(const char *path, const char *key)
{
    char line[LINE_SIZE], *end;
    const char *text = read_line(path, key, line);
    int64_t number = strtoll(text, &end, 10);
    return end == text ? -1 : number;
}

static const char *namespace_fix(void)
{
    if (file_says("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"))
        return "give ridl-keeper an AppArmor profile with 'userns,', or: sudo sysctl "
               "kernel.apparmor_restrict_unprivileged_userns=0";
    if (file_says("/proc/sys/kernel/unprivileged_userns_clone", "0"))
        return "sudo sysctl kernel.unprivileged_userns_clone=1";
    if (file_says("/proc/sys/user/max_user_namespaces", "0"))
        return "sudo sysctl user.max_user_namespaces=1024";
    return "in a container, run ridld on the host and mount its RIDL_DIR; or set "
           "RIDL_TRANSPORT=shm";
}

void check_namespaces(void)
{
    pid_t child = fork();
    if (child == 0) {
        bool works = unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                     mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
        _exit(works ? 0 : errno);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        report((struct finding){WARNING, .subject = "namespaces"}, "they cannot be tried: %s",
               strerror(errno));
    else if (status == 0)
        report((struct finding){FINE, .subject = "namespaces"},
               "user and mount namespaces can be made");
    else
        report((struct finding){WARNING, "namespaces", namespace_fix()},
               "they are denied (%s), so a broker started here cannot run iceoryx",
               WIFEXITED(status) ? strerror(WEXITSTATUS(status)) : strsignal(WTERMSIG(status)));
}

/* A sender with no provider takes memory as any writer does, and offers nothing to other nodes. */
static ridl_status try_transport(ridl_node *node, const char *transport)
{
    static const char *const no_text[] = {NULL};
    static const ridl_type type = {"ridl/msg/Probe", "", 1, 1, .text = no_text};
    static const ridl_contract contract = {"ridl/doctor/probe", RIDL_INPUT_STREAM, .types = {&type},
                                           .text = no_text};
    ridl_publisher *publisher;
    ridl_publisher_options options = {.transport = transport, .depth = 1};
    ridl_status status =
        ridl_connect_publisher(node, &contract, ridl_node_name(node), &options, &publisher);
    void *message;
    return status == RIDL_OK ? ridl_loan(publisher, 0, &message) : status;
}

static const char *transport_fix(const char *transport, ridl_status status, const char *reason)
{
    if (status == RIDL_INVALID || strncmp(transport, "iceoryx", strlen("iceoryx")) != 0)
        return "correct RIDL_TRANSPORT, or unset it";
    if (strcmp(transport, "iceoryx") != 0)
        return "start iox-roudi, with pools for your messages; or unset RIDL_TRANSPORT";
    if (status == RIDL_LIMIT)
        return "name a file of larger pools in RIDL_POOLS, and restart the domain";
    if (strstr(reason, "namespace"))
        return "allow namespaces where ridld runs, and restart the domain";
    return "install iceoryx (sudo apt install iceoryx), check RIDL_POOLS, and restart the domain";
}

void check_transport(ridl_node *node)
{
    const char *named = getenv("RIDL_TRANSPORT");
    bool is_auto = !named || !*named || strcmp(named, "auto") == 0;
    const char *transport = is_auto ? "iceoryx" : named;
    ridl_status status = try_transport(node, transport);
    if (status == RIDL_OK)
        report((struct finding){FINE, .subject = "transport"}, "%s works%s", transport,
               is_auto ? "" : "; RIDL_TRANSPORT asks for it");
    else
        report((struct finding){is_auto ? WARNING : PROBLEM, "transport",
                                transport_fix(transport, status, ridl_last_error())},
               "%s fails%s: %s", transport, is_auto ? ", so auto uses shm" : "", ridl_last_error());
}

/* The least that this process's cgroup and those above it have left. */
static int64_t cgroup_room(void)
{
    char line[LINE_SIZE], group[LINE_SIZE], path[2 * LINE_SIZE];
    snprintf(group, sizeof group, "%s", read_line("/proc/self/cgroup", "0::", line));
    int64_t room = INT64_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = 0;
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        int64_t limit = read_number(path, "");
        /* Cached files give way, so only these two count as used. */
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.stat", group);
        int64_t used = read_number(path, "anon ") + read_number(path, "shmem ");
        room = limit < 0 ? room : MIN(room, MAX(limit - used, 0));
    }
    return room;
}

static void check_memory(const ridl_survey *survey)
{
    int64_t used = 0, room = cgroup_room();
    int64_t available = read_number("/proc/meminfo", "MemAvailable:") * 1024;
    for (size_t i = 0; survey && i < survey->endpoint_count; i++)
        used += survey->endpoints[i].provides ? MAX(survey->endpoints[i].memory, 0) : 0;
    if (available < 0) {
        report((struct finding){WARNING, "memory", "mount /proc"}, "/proc/meminfo cannot be read");
        return;
    }
    const char *fix = room < available ? "raise the container's or the service's memory limit"
                                       : "free some, or give large streams a smaller depth";
    bool is_low = MIN(available, room) < LEAST_MEMORY;
    report((struct finding){is_low ? WARNING : FINE, "memory", is_low ? fix : NULL},
           "%s%s is available, and the channels take %s", is_low ? "only " : "",
           figure_in("B", (double)MIN(available, room)).text, figure_in("B", (double)used).text);
}

static void check_io_uring(const ridl_survey *survey)
{
    struct io_uring_params parameters = {0};
    long ring = syscall(SYS_io_uring_setup, 1, &parameters);
    const char *fault = ring < 0 ? strerror(errno) : NULL;
    if (ring >= 0)
        close((int)ring);
    const char *fix = read_number("/proc/sys/kernel/io_uring_disabled", "") > 0
                          ? "sudo sysctl kernel.io_uring_disabled=0"
                          : "allow the io_uring calls in the container's seccomp profile";
    if (fault)
        report((struct finding){WARNING, "io_uring", fix},
               "it is denied (%s), so sockets and recording use plain system calls", fault);
    else if (survey && strcmp(survey->broker_io, "io_uring") != 0)
        report((struct finding){FINE, .subject = "io_uring"},
               "it is allowed here, though the broker uses %s", survey->broker_io);
    else
        report((struct finding){FINE, .subject = "io_uring"}, "it is allowed");
}

#define DESCRIPTOR_FIX "raise it: ulimit -n 65536, or LimitNOFILE= in its systemd unit"

static bool check_nodes_descriptors(const ridl_node_report *node)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", node->pid);
    glob_t found = {0};
    struct rlimit limit;
    bool is_tight = node->pid && prlimit(node->pid, RLIMIT_NOFILE, NULL, &limit) == 0 &&
                    glob(pattern, GLOB_NOSORT, NULL, &found) == 0 &&
                    found.gl_pathc > limit.rlim_cur / 5 * 4;
    if (is_tight)
        report((struct finding){WARNING, "limits", DESCRIPTOR_FIX},
               "'%s' has %zu descriptors open, and its limit is %ju", node->name, found.gl_pathc,
               (uintmax_t)limit.rlim_cur);
    globfree(&found);
    return !is_tight;
}

static void check_limits(const ridl_survey *survey)
{
    static const struct {
        __rlimit_resource_t resource;
        const char *what, *fix;
    } sizes[] = {{RLIMIT_AS, "address space", "lift it: ulimit -v unlimited"},
                 {RLIMIT_FSIZE, "a file's size", "lift it: ulimit -f unlimited"}};
    bool is_fine = true;
    struct rlimit limit;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (getrlimit(sizes[i].resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
            continue;
        report((struct finding){WARNING, "limits", sizes[i].fix},
               "%s is limited to %s, and shared memory counts against that", sizes[i].what,
               figure_in("B", (double)limit.rlim_cur).text);
        is_fine = false;
    }
    for (size_t i = 0; survey && i < survey->node_count; i++)
        is_fine &= check_nodes_descriptors(&survey->nodes[i]);
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < LEAST_DESCRIPTORS)
        report((struct finding){WARNING, "limits", DESCRIPTOR_FIX},
               "a process may have only %ju descriptors, and each link takes several",
               (uintmax_t)limit.rlim_cur);
    else if (is_fine)
        report((struct finding){FINE, .subject = "limits"},
               "%ju descriptors, and no limit on sizes", (uintmax_t)limit.rlim_cur);
}

static void check_governor(void)
{
    glob_t found = {0};
    glob("/sys/devices/system/cpu/cpu[0-9]*/cpufreq/scaling_governor", 0, NULL, &found);
    size_t slow = 0;
    const char *example = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!file_says(found.gl_pathv[i], "performance")) {
            slow++;
            example = found.gl_pathv[i];
        }
    }
    char line[LINE_SIZE];
    if (slow)
        report((struct finding){WARNING, "governor", "sudo cpupower frequency-set -g performance"},
               "%zu of %zu CPUs use '%s', which slows a reader that has just woken", slow,
               found.gl_pathc, read_line(example, "", line));
    else
        report((struct finding){FINE, .subject = "governor"}, "%s",
               found.gl_pathc ? "every CPU uses 'performance'" : "this machine has none to set");
    globfree(&found);
}

void check_host(const ridl_survey *survey)
{
    check_memory(survey);
    check_io_uring(survey);
    check_limits(survey);
    check_governor();
}
