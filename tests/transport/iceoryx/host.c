#include "tests/transport/iceoryx/host.h"

#include "tests/support/processes.h"
#include "transport/os/fd.h"
#include "transport/os/packet.h"
#include "transport/os/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct test_host host;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int control = -1;

static pid_t start_shell(const char *command, const char *argument, int passed_fd)
{
    pid_t child;
    assert_ok(spawn_program((const char *[]){"/bin/sh", "-c", command, argument, NULL}, passed_fd,
                            &child));
    return child;
}

static int reap(pid_t child)
{
    int how = -1;
    waitpid(child, &how, 0);
    return how;
}

int host_stop_keeper(void)
{
    fd_close(&control);
    int how = host.keeper ? reap(host.keeper) : 0;
    host.keeper = 0;
    return how;
}

static void start_keeper(const char *program)
{
    char path[PATH_MAX];
    int ends[2];
    host_stop_keeper();
    assert_ok(spawn_find(program, path));
    assert_ok(fd_socket_pair(ends));
    host.keeper = start_shell(host.command, path, ends[1]);
    host.starts++;
    control = ends[0];
    fd_close(&ends[1]);
}

static ridl_status dial(struct transport_host *self, const char *program, int *socket)
{
    (void)self;
    int ends[2];
    assert_ok(fd_socket_pair(ends));
    pthread_mutex_lock(&lock);
    if (control < 0 || has_hung_up(control))
        start_keeper(program);
    packet_send(control, "", 1, &(struct packet_fds){1, {ends[1]}});
    pthread_mutex_unlock(&lock);
    fd_close(&ends[1]);
    if (host.after_dial)
        host.after_dial();
    *socket = ends[0];
    return RIDL_OK;
}

void host_open(void)
{
    if (reap(start_shell("unshare -Urm mount -t tmpfs none /tmp", NULL, -1)) != 0)
        cr_skip_test("this host denies user namespaces");
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* a RouDi that loses its keeper becomes our child */
    host = (struct test_host){{dial}, "/tmp/ridl-keeper-XXXXXX", .command = "exec \"$0\""};
    cr_assert(mkdtemp(host.folder));
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s:%s", host.folder, getenv("PATH"));
    setenv("PATH", path, 1);
    unsetenv("RIDL_POOLS");
}

void host_close(void)
{
    if (host.keeper)
        kill(host.keeper, SIGCONT);
    host_stop_keeper();
    if (host.folder[0])
        reap(start_shell("/bin/rm -r \"$0\"", host.folder, -1));
    while (wait(NULL) > 0)
        continue;
}

const char *host_write_file(const char *name, const char *text)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", host.folder, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0755);
    cr_assert_geq(dprintf(fd, "%s", text), 0);
    close(fd);
    return path;
}

void host_use_pools(const char *text)
{
    setenv("RIDL_POOLS", host_write_file("pools.toml", text), 1);
}

pid_t host_roudi(void)
{
    pid_t roudi = process_child(host.keeper);
    cr_assert_gt(roudi, 0);
    return roudi;
}

ridl_status ask_region(uint64_t length, struct region *region)
{
    return iceoryx_region(&host.base, "camera-depth", length, region);
}

struct region take_region(const char *channel, uint64_t length)
{
    struct region region;
    assert_ok(iceoryx_region(&host.base, channel, length, &region));
    return region;
}
