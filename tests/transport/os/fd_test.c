#include "tests/support/checks.h"
#include "transport/os/fd.h"
#include "transport/os/packet.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int ends[2];

static void open_pair(void)
{
    assert_ok(fd_socket_pair(ends));
}

TestSuite(fd, .init = open_pair);
TestSuite(packet, .init = open_pair);

static bool is_open(int fd)
{
    return fcntl(fd, F_GETFD) >= 0;
}

Test(fd, a_forked_child_loses_our_descriptors_and_keeps_the_others)
{
    struct packet_fds received;
    assert_ok(packet_send(ends[0], "x", 1, &(struct packet_fds){1, {STDERR_FILENO}}));
    assert_ok(packet_receive(ends[1], (char[1]){0}, 1, &received));
    int users = ends[1];
    fd_close(&ends[1]);
    cr_assert_eq(dup2(STDERR_FILENO, users), users);

    unsigned generation = fork_generation;
    pid_t child = fork();
    if (child == 0)
        _exit(is_open(ends[0]) || is_open(received.fd[0]) || !is_open(users) ||
              fork_generation != generation + 1 || fd_duplicate(users) < 0);
    int how;
    waitpid(child, &how, 0);
    cr_assert_eq(how, 0);
    cr_assert(is_open(ends[0]) && fork_generation == generation);
}

Test(fd, a_closed_standard_stream_is_not_reused)
{
    close(STDIN_FILENO);
    open_pair();
    cr_assert(ends[0] > STDERR_FILENO && ends[1] > STDERR_FILENO && !is_open(STDIN_FILENO));
    cr_assert_eq(fcntl(ends[0], F_GETFD), FD_CLOEXEC);
}

Test(fd, running_out_names_the_limit)
{
    rlim_t before = set_soft_limit(RLIMIT_NOFILE, 3);
    ridl_status status = fd_socket_pair(ends);
    set_soft_limit(RLIMIT_NOFILE, before);
    assert_status(status, RIDL_SYSTEM, "RLIMIT_NOFILE (ulimit -n) is 3");
}

static void ignore(int signal_number)
{
    (void)signal_number;
}

Test(fd, a_wait_outlasts_signals)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    int64_t deadline = deadline_after(RIDL_MS(20));
    bool readable = fd_wait(ends[0], deadline);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    cr_assert(!readable && clock_now() >= deadline);
    fd_close(&ends[1]);
    cr_assert(fd_wait(ends[0], RIDL_FOREVER));
}

Test(packet, what_a_peer_sent_is_read_before_its_hang_up)
{
    char word[3];
    struct packet_fds fds;
    assert_status(packet_receive(ends[0], word, sizeof word, &fds), RIDL_TIMEOUT, NULL);
    assert_ok(packet_send(ends[0], "never read", 10, NULL));
    assert_ok(packet_send(ends[1], "hi", 3, NULL));
    fd_close(&ends[1]);
    assert_ok(packet_receive(ends[0], word, sizeof word, &fds));
    cr_assert_str_eq(word, "hi");
    assert_status(packet_receive(ends[0], word, sizeof word, &fds), RIDL_PEER_LOST, NULL);
    assert_status(packet_send(ends[0], "x", 1, NULL), RIDL_PEER_LOST, NULL);
}

Test(packet, another_size_is_refused_and_its_descriptors_closed)
{
    size_t before = open_fd_count();
    struct packet_fds sent = {2, {STDERR_FILENO, STDERR_FILENO}}, fds;
    for (size_t size = 1; size <= 3; size += 2) {
        assert_ok(packet_send(ends[0], "abc", size, &sent));
        assert_status(packet_receive(ends[1], (char[2]){0}, 2, &fds), RIDL_INVALID, "2 bytes");
        cr_assert_eq(fds.count, 0);
    }
    cr_assert_eq(open_fd_count(), before);
}

Test(packet, a_descriptor_that_was_taken_stays_open)
{
    struct packet_fds fds = {2, {STDERR_FILENO, STDERR_FILENO}};
    assert_ok(packet_send(ends[0], "x", 1, &fds));
    assert_ok(packet_receive(ends[1], (char[1]){0}, 1, &fds));
    int left = fds.fd[0], taken = packet_fds_take(&fds, 1);
    cr_assert_eq(packet_fds_take(&fds, 2), -1);
    packet_fds_close(&fds);
    cr_assert(is_open(taken) && !is_open(left));
}

Test(packet, descriptors_that_do_not_fit_name_the_limit)
{
    struct packet_fds fds = {1, {STDERR_FILENO}};
    assert_ok(packet_send(ends[0], "x", 1, &fds));
    rlim_t before = set_soft_limit(RLIMIT_NOFILE, 3);
    ridl_status status = packet_receive(ends[1], (char[1]){0}, 1, &fds);
    set_soft_limit(RLIMIT_NOFILE, before);
    assert_status(status, RIDL_SYSTEM, "RLIMIT_NOFILE");
}

Test(packet, a_full_socket_does_not_block)
{
    ridl_status status;
    while ((status = packet_send(ends[0], "x", 1, NULL)) == RIDL_OK)
        continue;
    assert_status(status, RIDL_FULL, NULL);
}
