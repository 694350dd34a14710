#include "transport/iceoryx_ports/session.h"

#include "transport/iceoryx_ports/layout.h"
#include "transport/iceoryx_ports/probe.h"
#include "transport/os/clock.h"
#include "transport/os/error.h"
#include "transport/os/fd.h"
#include "transport/os/packet.h"
#include "transport/os/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#define ICEORYX_LIBRARY "libiceoryx_posh.so.2"
#define BURYING_REST RIDL_MS(10000) /* so that a hung RouDi does not hold up every loan */

struct binding iox;
uint32_t session_largest_payload;

static struct session {
    pthread_mutex_t lock;
    bool is_inherited; /* an ancestor's registration lies in this process's copy of iceoryx */
    bool is_shared;    /* the program uses iceoryx itself, and has its own log level */
    bool is_loaded, has_asked, is_registered, has_ended;
    atomic_bool has_left;
    int exit_status;
    struct stat roudi;
    char name[PORTS_NAME_SIZE]; /* not ours, if the program had registered by itself */
    struct runtime_files files;
    struct {
        pthread_t thread;
        void (*undo)(void *); /* NULL: there is none */
        void *argument;
    } unanswered;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool session_lock(void)
{
    pthread_mutex_lock(&session.lock);
    if (!session.has_ended)
        return true;
    pthread_mutex_unlock(&session.lock);
    return false;
}

void session_unlock(void)
{
    pthread_mutex_unlock(&session.lock);
}

const char *session_name(void)
{
    return session.name;
}

static void forget_in_child(void)
{
    session = (struct session){.lock = PTHREAD_MUTEX_INITIALIZER,
                               .is_inherited = session.is_inherited || session.has_asked};
}

/* Unregistering waits for ever on a RouDi that is stopped or hung. */
static void *cut_exit_short(void *unused)
{
    sleep(ROUDI_PATIENCE_SECONDS);
    if (session.has_left)
        return unused;
    runtime_files_remove(&session.files);
    fcloseall();
    _exit(session.exit_status);
}

/* Runs just before iceoryx's own handler, which unregisters the process and unmaps the pools. */
static void before_iceoryx_exits(int status, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&session.lock);
    session.has_ended = true;
    session.exit_status = status;
    pthread_mutex_unlock(&session.lock);
    pthread_t thread;
    if (session.has_asked && spawn_thread("ridl-exit", cut_exit_short, NULL, &thread) == RIDL_OK)
        pthread_detach(thread);
    if (session.is_inherited) { /* the next handler would unregister the ancestor */
        fcloseall();
        (session.has_asked ? iox.exit : _exit)(status);
    }
}

static void after_iceoryx_exits(void)
{
    session.has_left = true;
}

static ridl_status fail_unanswered(void)
{
    return fail(RIDL_UNAVAILABLE,
                "RouDi gave no answer in %d s: it is stopped or hung, has its limit of 300 "
                "processes, or is another user's",
                ROUDI_PATIENCE_SECONDS);
}

ridl_status session_request(void *(*request)(void *), void (*undo)(void *), void *argument)
{
    /* iceoryx's own thread inherits this one's ordinary priority and blocked signals. */
    pthread_t thread;
    if (spawn_thread("ridl-roudi", request, argument, &thread) != RIDL_OK)
        return RIDL_SYSTEM;
    /* In steps, so that a pause of this process, or a new time of day, counts as only one. */
    for (int step = 0; step < ROUDI_PATIENCE_SECONDS * 10; step++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        struct timespec end = to_timespec(RIDL_MS(now.tv_sec * 1000 + 100) + now.tv_nsec);
        if (pthread_timedjoin_np(thread, NULL, &end) == 0)
            return RIDL_OK;
    }
    session.unanswered.thread = thread;
    session.unanswered.undo = undo;
    session.unanswered.argument = argument;
    return fail_unanswered();
}

static int open_datagram_socket(void)
{
    fd_begin();
    return fd_end(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
}

/* Not by its lock file: to take that for a moment could keep a RouDi from starting. */
static ridl_status find_roudi(struct stat *file)
{
    const struct sockaddr_un address = {AF_UNIX, ROUDI_SOCKET};
    int fd = open_datagram_socket();
    if (fd < 0)
        return fail_errno("cannot look for RouDi");
    bool is_there = connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
                    stat(ROUDI_SOCKET, file) == 0;
    fd_close(&fd);
    if (is_there)
        return RIDL_OK;
    if (errno == ENOENT || errno == ECONNREFUSED)
        return fail(RIDL_UNAVAILABLE, "iceoryx-ports needs a RouDi, and none is running: start "
                                      "iox-roudi, or choose another transport");
    fail_errno("cannot reach RouDi at " ROUDI_SOCKET);
    return RIDL_UNAVAILABLE;
}

static ridl_status hear_probe(int socket, struct probe_report *report)
{
    /* Its hang-up means that it has given its place in RouDi back. */
    int64_t deadline = deadline_after(RIDL_MS(2000 * ROUDI_PATIENCE_SECONDS));
    bool has_reported = false;
    while (fd_wait(socket, deadline)) {
        struct packet_fds fds;
        if (packet_receive(socket, report, sizeof *report, &fds) != RIDL_OK)
            break;
        packet_fds_close(&fds);
        has_reported = true;
    }
    if (!has_reported || report->result >= PROBE_RESULT_COUNT)
        return fail(RIDL_UNAVAILABLE, PROBE_PROGRAM " ended without a report");
    if (report->result == PROBE_NO_ANSWER)
        return fail_unanswered();
    if (report->result == PROBE_NOT_REGISTERED)
        return fail(RIDL_UNAVAILABLE,
                    "iceoryx cannot register with RouDi: this user has no passwd entry, may not "
                    "map its segments or write in /tmp, or is short of descriptors (ulimit -n) or "
                    "address space (ulimit -v)");
    if (report->result == PROBE_NO_PORT)
        return fail(RIDL_LIMIT, "RouDi gives no more ports: it has its limit of publishers or "
                                "subscribers, or no segment that this user may write");
    return RIDL_OK;
}

/* iceoryx aborts if it cannot map RouDi's segments. */
static ridl_status check_address_space(size_t size)
{
    void *trial = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (trial == MAP_FAILED)
        return fail_errno("cannot map the %zu MiB that iceoryx needs", size >> 20);
    munmap(trial, size);
    return RIDL_OK;
}

static ridl_status run_probe(struct probe_report *report)
{
    char path[PATH_MAX];
    int ends[2];
    ridl_status status = spawn_find(PROBE_PROGRAM, path);
    if (status == RIDL_OK)
        status = fd_socket_pair(ends);
    if (status != RIDL_OK)
        return status;
    status = spawn_program((const char *[]){path, "--report", NULL}, ends[1], NULL);
    fd_close(&ends[1]);
    if (status == RIDL_OK)
        status = hear_probe(ends[0], report);
    fd_close(&ends[0]);
    return status;
}

static ridl_status probe(void)
{
    struct probe_report report = {0};
    ridl_status status = run_probe(&report);
    session_largest_payload = report.largest_payload;
    return status == RIDL_OK ? check_address_space(report.address_space) : status;
}

static size_t count_dead(void)
{
    int tester = open_datagram_socket();
    size_t count = find_dead_runtimes(tester, NULL);
    fd_close(&tester);
    return count;
}

bool session_bury_dead(void)
{
    static _Atomic int64_t rests_until;
    if (clock_now() < rests_until)
        return false;
    size_t count = count_dead();
    if (count == 0 || find_roudi(&(struct stat){0}) != RIDL_OK)
        return false;
    run_probe(&(struct probe_report){0});
    if (count_dead() < count)
        return true;
    rests_until = deadline_after(BURYING_REST);
    return false;
}

/* iceoryx aborts if it cannot open its lock, its two sockets and a descriptor for each segment. */
static ridl_status check_descriptors(void)
{
    int spares[8];
    size_t count = 0;
    ridl_status status = RIDL_OK;
    while (count < sizeof spares / sizeof *spares &&
           (status = fd_socket_pair(spares + count)) == RIDL_OK)
        count += 2;
    while (count)
        fd_close(&spares[--count]);
    return status;
}

static ridl_status load_module(void)
{
    char path[PATH_MAX + sizeof BINDING_MODULE];
    snprintf(path, sizeof path, "%s/" BINDING_MODULE, spawn_home());
    void *programs_own =
        session.is_inherited ? NULL : dlopen(ICEORYX_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    session.is_shared = programs_own != NULL;
    /* iceoryx registers once in its life, so a forked child needs a fresh copy of it. */
    void *module =
        session.is_inherited ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW) : dlopen(path, RTLD_NOW);
    const struct binding *binding = module ? dlsym(module, BINDING_SYMBOL) : NULL;
    if (!binding)
        return fail(RIDL_UNAVAILABLE, "cannot load the module of iceoryx-ports: %s", dlerror());
    iox = *binding;
    session.is_loaded = true;
    return RIDL_OK;
}

static void *register_runtime(void *unused)
{
    iox.adopt_thread();
    if (!session.is_inherited)
        atexit(after_iceoryx_exits);
    if (!session.is_shared)
        iox.set_loglevel(Iceoryx_LogLevel_Off);
    iox.runtime_init(session.files.name);
    iox.runtime_get_instance_name(session.name, sizeof session.name);
    if (!session.is_inherited)
        on_exit(before_iceoryx_exits, NULL);
    return unused;
}

static void keep_registration(void *unused)
{
    (void)unused;
    session.is_registered = true;
}

static ridl_status begin(const struct stat *roudi)
{
    ridl_status status = check_descriptors();
    if (status == RIDL_OK && !session.is_loaded)
        status = load_module();
    if (status == RIDL_OK)
        status = probe();
    if (status != RIDL_OK)
        return status;
    session.roudi = *roudi;
    session.has_asked = true;
    runtime_files_name(&session.files, arc4random());
    status = session_request(register_runtime, keep_registration, NULL);
    session.is_registered = status == RIDL_OK;
    return status;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

ridl_status session_join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct stat roudi = {0};
    ridl_status status = find_roudi(&roudi);
    if (status != RIDL_OK)
        return status;
    if (session.unanswered.undo) {
        if (pthread_tryjoin_np(session.unanswered.thread, NULL) != 0)
            return fail_unanswered();
        session.unanswered.undo(session.unanswered.argument);
        session.unanswered.undo = NULL;
    }
    if (!session.is_registered)
        return begin(&roudi);
    if (roudi.st_ino != session.roudi.st_ino ||
        memcmp(&roudi.st_mtim, &session.roudi.st_mtim, sizeof roudi.st_mtim) != 0)
        return fail(RIDL_UNAVAILABLE, "RouDi was restarted, and iceoryx cannot register a process "
                                      "twice: restart this one too");
    return RIDL_OK;
}
