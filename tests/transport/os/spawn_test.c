#include "tests/support/checks.h"
#include "transport/os/fd.h"
#include "transport/os/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a bash script writes, until it ends. */
static const char *output_of(const char *script, pid_t *child)
{
    static char output[1024];
    char bash[PATH_MAX];
    int ends[2];
    assert_ok(spawn_find("bash", bash));
    assert_ok(fd_socket_pair(ends));
    const char *argv[] = {bash, "-c", "(eval \"$0\") >&3; true", script, NULL};
    assert_ok(spawn_program(argv, ends[1], child));
    fd_close(&ends[1]);
    size_t length = 0;
    for (ssize_t more = 1; more > 0; length += (size_t)more) {
        cr_assert(fd_wait(ends[0], SOON));
        more = read(ends[0], output + length, sizeof output - 1 - length);
        cr_assert_geq(more, 0);
    }
    output[length] = '\0';
    fd_close(&ends[0]);
    return output;
}

/* Gives the number of cores that ordinary processes have. Real-time priority needs a privilege. */
static int pin_and_leave_ordinary_scheduling(void)
{
    cpu_set_t cpus;
    sched_getaffinity(1, sizeof cpus, &cpus);
    int count = CPU_COUNT(&cpus);
    CPU_ZERO(&cpus);
    CPU_SET((size_t)sched_getcpu(), &cpus);
    cr_assert_eq(sched_setaffinity(0, sizeof cpus, &cpus), 0);
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}) != 0)
        cr_assert_eq(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}), 0);
    return count;
}

Test(spawn, a_program_gets_only_the_passed_descriptor)
{
    cr_assert_eq(dup2(STDERR_FILENO, 50), 50);
    cr_assert_str_eq(output_of("cd /proc/$$/fd; echo *; readlink 0 1 2", NULL),
                     "0 1 2 3\n/dev/null\n/dev/null\n/dev/null\n");
}

Test(spawn, a_program_gets_default_signals_and_its_own_session)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, SIG_IGN);
    cr_assert_str_eq(output_of("grep -E '^Sig(Blk|Ign)' /proc/self/status", NULL),
                     "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
    cr_assert_str_eq(output_of("set -- $(</proc/$$/stat); echo $(($1 == $6))", NULL), "1\n");
}

Test(spawn, a_program_gets_ordinary_scheduling)
{
    int cores = pin_and_leave_ordinary_scheduling();
    cr_assert_str_eq(output_of("cut -d' ' -f41 /proc/$$/stat", NULL), "0\n");
    cr_assert_eq(strtol(output_of("env -i nproc", NULL), NULL, 10), cores);
}

static volatile sig_atomic_t disturbances;

static void count_fork(void)
{
    disturbances++;
}

static void count_signal(int signal_number)
{
    disturbances += signal_number;
}

Test(spawn, an_orphan_leaves_no_trace_in_its_caller)
{
    pthread_atfork(count_fork, NULL, NULL);
    signal(SIGCHLD, count_signal);
    cr_assert_neq(strtol(output_of("echo $PPID", NULL), NULL, 10), getpid());
    cr_assert(waitpid(-1, NULL, __WALL | WNOHANG) < 0 && errno == ECHILD);
    cr_assert_eq(disturbances, 0);
}

Test(spawn, a_child_can_be_reaped)
{
    pid_t child;
    long printed = strtol(output_of("echo $$", &child), NULL, 10);
    cr_assert_eq(printed, child);
    cr_assert_eq(waitpid(child, NULL, 0), child);
}

Test(spawn, a_missing_program_is_reported_even_with_sigchld_ignored)
{
    const char *argv[] = {"/nonexistent/ridld", NULL};
    pid_t child;
    for (int round = 0; round < 2; round++) {
        assert_status(spawn_program(argv, -1, NULL), RIDL_SYSTEM, "ridld: No such file");
        assert_status(spawn_program(argv, -1, &child), RIDL_SYSTEM, "ridld: No such file");
        cr_assert_lt(waitpid(-1, NULL, __WALL | WNOHANG), 0);
        signal(SIGCHLD, SIG_IGN);
    }
    cr_assert_str_eq(output_of("echo fine", NULL), "fine\n");
}

struct thread_state {
    sigset_t blocked;
    cpu_set_t cpus;
    int policy;
};

static void *describe_thread(void *argument)
{
    struct thread_state *state = argument;
    pthread_sigmask(SIG_BLOCK, NULL, &state->blocked);
    sched_getaffinity(0, sizeof state->cpus, &state->cpus);
    state->policy = sched_getscheduler(0);
    return NULL;
}

static struct thread_state state_of_new_thread(void)
{
    struct thread_state state;
    pthread_t thread;
    assert_ok(spawn_thread("probe", describe_thread, &state, &thread));
    pthread_join(thread, NULL);
    return state;
}

Test(spawn, a_thread_gets_ordinary_scheduling_and_no_signals)
{
    int cores = pin_and_leave_ordinary_scheduling();
    struct thread_state state = state_of_new_thread();
    cr_assert(sigismember(&state.blocked, SIGINT) && sigismember(&state.blocked, SIGRTMAX));
    cr_assert_eq(state.policy, SCHED_OTHER);
    cr_assert_eq(CPU_COUNT(&state.cpus), cores);
}

Test(spawn, a_thread_starts_where_scheduling_calls_are_denied)
{
    deny_system_call("sched_setaffinity");
    struct thread_state state = state_of_new_thread();
    cr_assert(sigismember(&state.blocked, SIGINT));
}

Test(find, looks_near_the_executable_and_says_where)
{
    char path[PATH_MAX];
    setenv("PATH", "/nonexistent", 1);
    assert_ok(spawn_find("ridl-keeper", path));
    cr_assert(strstr(path, "/bin/ridl-keeper"));
    assert_status(spawn_find("bash-of-ours", path), RIDL_UNAVAILABLE, "tests/bin or on PATH");
}

Test(find, looks_near_a_library_that_was_loaded_by_a_relative_path)
{
    setenv("PATH", "/nonexistent", 1);
    cr_assert_eq(chdir(TEST_BINARY_DIR "/tests"), 0);
    void *library = dlopen("prefix/lib/multiarch/libfinder.so", RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    cr_assert_eq(chdir("/"), 0);
    __typeof__(spawn_find) *find = __extension__(__typeof__(find)) dlsym(library, "finder_find");
    char path[PATH_MAX];
    cr_assert_eq(find("neighbour", path), RIDL_OK);
    cr_assert(strstr(path, "/prefix/bin/neighbour"));
}
