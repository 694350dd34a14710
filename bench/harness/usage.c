#include "bench/harness/usage.h"

#include "bench/harness/machine.h"
#include "bench/harness/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct usage_thread {
    pid_t pid, id;
    bool daemon;
    char name[16];
    const struct spent *played;
    int schedstat; /* kept open, so that reading it between turns is quick */
    int64_t cpu_ns;
    struct spent began;
};

static _Thread_local int64_t excused_ns;

struct spent usage_own_clocks(void)
{
    return (struct spent){thread_cpu_ns(), now_ns(), excused_ns};
}

void usage_excuse(int64_t cpu_ns)
{
    excused_ns += cpu_ns;
}

void spent_add(struct spent *sum, struct spent start, struct spent end)
{
    sum->cpu_ns += end.cpu_ns - start.cpu_ns;
    sum->wall_ns += end.wall_ns - start.wall_ns;
    sum->excused_ns += end.excused_ns - start.excused_ns;
}

void usage_add(struct usage *usage, pid_t pid, bool daemon)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    if (!tasks)
        return;
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        long id = strtol(entry->d_name, NULL, 10);
        struct usage_thread thread = {.pid = pid, .id = (pid_t)id, .daemon = daemon};
        snprintf(path, sizeof path, "/proc/%d/task/%ld/comm", pid, id);
        if (!read_field(path, NULL, thread.name, sizeof thread.name))
            continue;
        snprintf(path, sizeof path, "/proc/%d/task/%ld/schedstat", pid, id);
        thread.schedstat = open(path, O_RDONLY | O_CLOEXEC);
        if (thread.schedstat < 0 && errno != ENOENT)
            die("cannot read %s: %s", path, strerror(errno));
        usage->threads = checked(reallocarray(usage->threads, usage->count + 1, sizeof thread));
        usage->threads[usage->count++] = thread;
    }
    closedir(tasks);
}

void usage_trust(struct usage *usage, pid_t thread, const struct spent *played)
{
    for (size_t i = 0; i < usage->count; i++)
        if (usage->threads[i].id == thread)
            usage->threads[i].played = played;
}

/* A thread that has ended stays at its last reading. */
static struct spent read_clocks(struct usage_thread *thread)
{
    if (thread->played)
        return *thread->played;
    char text[64] = "";
    if (pread(thread->schedstat, text, sizeof text - 1, 0) > 0)
        thread->cpu_ns = strtoll(text, NULL, 10);
    return (struct spent){thread->cpu_ns, now_ns(), 0};
}

static double percent_of(int64_t cpu_ns, int64_t wall_ns)
{
    return cpu_ns > 0 && wall_ns > 0 ? 100.0 * (double)cpu_ns / (double)wall_ns : 0;
}

void usage_begin(struct usage *usage)
{
    for (size_t i = 0; i < usage->count; i++)
        usage->threads[i].began = read_clocks(&usage->threads[i]);
}

double usage_end(struct usage *usage, struct spent *spent)
{
    double percent = 0;
    for (size_t i = 0; i < usage->count; i++) {
        struct spent turn = {0};
        spent_add(&turn, usage->threads[i].began, read_clocks(&usage->threads[i]));
        spent_add(&spent[i], (struct spent){0}, turn);
        percent += percent_of(turn.cpu_ns - turn.excused_ns, turn.wall_ns);
    }
    return percent;
}

/* The proportional set size, so that a shared page counts once in a sum over processes. */
static json_int_t memory_of(pid_t pid)
{
    char path[64], kibibytes[32];
    snprintf(path, sizeof path, "/proc/%d/smaps_rollup", pid);
    read_field(path, "Pss", kibibytes, sizeof kibibytes);
    return strtoll(kibibytes, NULL, 10) * 1024;
}

void usage_describe(const struct usage *usage, const struct spent *spent, json_t *result)
{
    json_t *processes = json_array();
    double all_cpu = 0, daemon_cpu = 0;
    json_int_t all_memory = 0, daemon_memory = 0;
    for (size_t i = 0; i < usage->count;) {
        const struct usage_thread *first = &usage->threads[i];
        json_t *threads = json_array();
        double cpu = 0;
        for (; i < usage->count && usage->threads[i].pid == first->pid; i++) {
            double percent = percent_of(spent[i].cpu_ns, spent[i].wall_ns);
            json_array_append_new(threads, json_pack("{ss sf}", "name", usage->threads[i].name,
                                                     "cpu_percent", percent));
            cpu += percent;
        }
        json_int_t memory = memory_of(first->pid);
        json_array_append_new(processes, json_pack("{ss sb sf sI so}", "name", first->name,
                                                   "daemon", first->daemon, "cpu_percent", cpu,
                                                   "memory_bytes", memory, "threads", threads));
        all_cpu += cpu;
        all_memory += memory;
        daemon_cpu += first->daemon ? cpu : 0;
        daemon_memory += first->daemon ? memory : 0;
    }
    json_object_update_new(result,
                           json_pack("{sf sI sf sI so}", "cpu_percent", all_cpu, "memory_bytes",
                                     all_memory, "daemon_cpu_percent", daemon_cpu,
                                     "daemon_memory_bytes", daemon_memory, "processes", processes));
}

void usage_free(struct usage *usage)
{
    for (size_t i = 0; i < usage->count; i++)
        close(usage->threads[i].schedstat);
    free(usage->threads);
}
