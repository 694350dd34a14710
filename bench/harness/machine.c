#include "bench/harness/machine.h"

#include "bench/harness/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

enum {
    FIELD_SIZE = 128,
    CLOCK_READS = 1000
};

bool read_field(const char *path, const char *key, char *value, size_t size)
{
    value[0] = '\0';
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t skip = key ? strlen(key) : 0;
    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = !key || (strncmp(line, key, skip) == 0 && strchr(":\t", line[skip]));
    fclose(file);
    if (found) {
        const char *start = line + skip + strspn(line + skip, ": \t");
        snprintf(value, size, "%.*s", (int)strcspn(start, "\n"), start);
    }
    return found;
}

static const char *cpu_file(size_t cpu, const char *name, char path[FIELD_SIZE])
{
    snprintf(path, FIELD_SIZE, "/sys/devices/system/cpu/cpu%zu/%s", cpu, name);
    return path;
}

static bool share_a_core(size_t a, size_t b)
{
    const char *siblings = "topology/thread_siblings_list";
    char path[FIELD_SIZE], of_a[FIELD_SIZE], of_b[FIELD_SIZE];
    return read_field(cpu_file(a, siblings, path), NULL, of_a, sizeof of_a) &&
           read_field(cpu_file(b, siblings, path), NULL, of_b, sizeof of_b) &&
           strcmp(of_a, of_b) == 0;
}

static void choose_cpus(struct machine *machine)
{
    size_t chosen = 0;
    machine->cpu_count = FEWEST_CPUS;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &machine->allowed))
            continue;
        machine->cpus[chosen] = cpu;
        if (chosen && !share_a_core(machine->cpus[0], cpu))
            return;
        chosen = 1;
    }
}

void machine_claim(struct machine *machine)
{
    if (sched_getaffinity(0, sizeof machine->allowed, &machine->allowed) != 0)
        die("cannot tell which CPUs are usable: %s", strerror(errno));
    if (CPU_COUNT(&machine->allowed) < FEWEST_CPUS)
        die("only one CPU is usable, and two processes that spin need one each; "
            "see taskset, or the container's CPU set");
    for (size_t i = 0; i < machine->cpu_count; i++)
        if (!CPU_ISSET(machine->cpus[i], &machine->allowed))
            die("CPU %zu is not one that this process may use", machine->cpus[i]);
    if (machine->cpu_count == 0)
        choose_cpus(machine);
    machine->one_core = !machine->unpinned && share_a_core(machine->cpus[0], machine->cpus[1]);
    if (machine->fifo) {
        machine->fifo = machine_use_fifo(0);
        machine->fifo_error = machine->fifo ? 0 : errno;
    }
    /* Only workers get the priority, whatever this process was started with. */
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});

    /* A run keeps a file open for each thread of each subject. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

bool machine_pin(const struct machine *machine, pid_t thread, size_t place)
{
    if (machine->unpinned)
        return true;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(machine->cpus[place], &only);
    return sched_setaffinity(thread, sizeof only, &only) == 0;
}

bool machine_use_fifo(pid_t thread)
{
    /* The lowest: above every ordinary process, and below a robot's own control loops. */
    return sched_setscheduler(thread, SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) == 0;
}

/* The best of a few tries, since any one may be interrupted. */
static int64_t clock_read_ns(void)
{
    int64_t best = INT64_MAX;
    for (int attempt = 0; attempt < 10; attempt++) {
        int64_t start = now_ns(), end = start;
        for (int i = 0; i < CLOCK_READS; i++)
            end = now_ns();
        if (end - start < best)
            best = end - start;
    }
    return best / CLOCK_READS;
}

static json_t *field_or_null(const char *path, const char *key)
{
    char value[FIELD_SIZE];
    return read_field(path, key, value, sizeof value) ? json_string(value) : NULL;
}

json_t *machine_describe(const struct machine *machine)
{
    struct utsname system;
    uname(&system);
    char path[FIELD_SIZE];
    json_t *pinning = json_array();
    for (size_t i = 0; !machine->unpinned && i < machine->cpu_count; i++)
        json_array_append_new(pinning, json_integer((json_int_t)machine->cpus[i]));
    /* clang-format off */
    return checked(json_pack(
        "{so? ss ss sI sI so? so? sI so sb si sb ss*}",
        "cpu", field_or_null("/proc/cpuinfo", "model name"),
        "architecture", system.machine,
        "kernel", system.release,
        "cpus", (json_int_t)sysconf(_SC_NPROCESSORS_ONLN),
        "memory_bytes", (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
        "governor", field_or_null(cpu_file(machine->cpus[0], "cpufreq/scaling_governor", path), NULL),
        "clock_source",
        field_or_null("/sys/devices/system/clocksource/clocksource0/current_clocksource", NULL),
        "clock_read_ns", (json_int_t)clock_read_ns(),
        "pinning", pinning,
        "one_core", machine->one_core,
        "load", (int)machine->load,
        "fifo", machine->fifo,
        "fifo_refused", machine->fifo_error ? strerror(machine->fifo_error) : NULL));
    /* clang-format on */
}
