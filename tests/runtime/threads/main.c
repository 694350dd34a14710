/* Runs each scenario in a process and a domain of its own, and reports as Criterion's TAP does. */
#include "tests/runtime/threads/scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HUNG_AFTER_SECONDS = 60,
    MOST_TASKS = 16,
    QUEUE_SIZE = 256
};

ridl_node *robot;

static atomic_uint tasks_over, last_number;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct item items[QUEUE_SIZE];
    size_t put, taken;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

void fail_at(const char *file, int line, const char *text)
{
    dprintf(STDERR_FILENO, "%s:%d: %s is false; last error: %s\n", file, line, text,
            ridl_last_error());
    _exit(1);
}

ridl_node *open_node(const char *name)
{
    ridl_node *node;
    check_ok(ridl_node_open(name, NULL, &node));
    return node;
}

void send_number(ridl_publisher *publisher, uint32_t number, size_t size)
{
    void *loan;
    check_ok(ridl_loan(publisher, size, &loan));
    Frame *frame = loan;
    frame->height = number;
    uint8_t *data = ridl_alloc(frame, &frame->data, size);
    check(data);
    data[size - 1] = (uint8_t)number;
    check_ok(ridl_publish(publisher, frame));
}

bool is_over(void)
{
    return peek(tasks_over);
}

uint32_t next_number(void)
{
    return bump(last_number) + 1;
}

void queue_put(struct item item)
{
    pthread_mutex_lock(&queue.lock);
    check(queue.put - queue.taken < QUEUE_SIZE);
    queue.items[queue.put++ % QUEUE_SIZE] = item;
    pthread_cond_signal(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

bool queue_take(struct item *item)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.put == queue.taken && !is_over())
        pthread_cond_wait(&queue.changed, &queue.lock);
    bool has_one = queue.put != queue.taken;
    if (has_one)
        *item = queue.items[queue.taken++ % QUEUE_SIZE];
    pthread_mutex_unlock(&queue.lock);
    return has_one;
}

static void *run_task(void *chosen)
{
    (*(task **)chosen)();
    return NULL;
}

void run_tasks(task **tasks)
{
    pthread_t threads[MOST_TASKS];
    size_t count = 0;
    for (; tasks[count]; count++)
        check(pthread_create(&threads[count], NULL, run_task, &tasks[count]) == 0);
    for (size_t i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        pthread_mutex_lock(&queue.lock);
        bump(tasks_over);
        pthread_cond_broadcast(&queue.changed);
        pthread_mutex_unlock(&queue.lock);
    }
}

static bool passes(task *scenario, const char *transport)
{
    char folder[] = "/tmp/ridl-test-XXXXXX";
    check(mkdtemp(folder));
    pid_t pid = fork();
    if (pid == 0) {
        alarm(HUNG_AFTER_SECONDS);
        setenv("RIDL_DIR", folder, 1);
        setenv("RIDL_TRANSPORT", transport, 1);
        robot = open_node("robot");
        scenario();
        ridl_node_close(robot);
        exit(0); /* where a sanitizer sets the status */
    }
    int status = -1;
    waitpid(pid, &status, 0);
    while (wait(NULL) > 0) /* for its broker */
        continue;
    return rmdir(folder) == 0 && status == 0;
}

/* With an argument, only the scenarios whose names contain it. */
int main(int count, char **arguments)
{
#define ROW(name) {#name, name},
    static const struct {
        const char *name;
        task *run;
    } scenarios[] = {SCENARIOS(ROW){0}};
    /* `auto` is iceoryx wherever that can run. */
    static const char *const transports[] = {"auto", "shm", NULL};
    static const char *const settings[] = {"RIDL_WAIT",  "RIDL_DOMAIN", "RIDL_AUTOSTART",
                                           "RIDL_REMAP", "RIDL_POOLS",  NULL};
    for (const char *const *setting = settings; *setting; setting++)
        unsetenv(*setting);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    int ran = 0, failed = 0;
    for (size_t i = 0; scenarios[i].name; i++) {
        if (count > 1 && !strstr(scenarios[i].name, arguments[1]))
            continue;
        for (const char *const *transport = transports; *transport; transport++, ran++) {
            bool passed = passes(scenarios[i].run, *transport);
            dprintf(STDOUT_FILENO, "%s - threads::%s_on_%s\n", passed ? "ok" : "not ok",
                    scenarios[i].name, *transport);
            failed += !passed;
        }
    }
    return failed || !ran;
}
