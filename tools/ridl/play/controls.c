#include "tools/ridl/play/controls.h"

#include "tools/ridl/console.h"

#include <ridl/node.h>

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

static atomic_bool pause_asked, was_continued;
static struct termios usual;
static bool has_keys;
static int64_t next_look; /* at the keys, however busy the player is */

static void note_signal(int signal)
{
    *(signal == SIGUSR1 ? &pause_asked : &was_continued) = true;
}

/* A job in the background that touched its terminal would be stopped. */
static bool is_in_front(void)
{
    pid_t front = tcgetpgrp(STDIN_FILENO);
    return front <= 0 || front == getpgrp();
}

static void restore_terminal(void)
{
    if (has_keys && is_in_front())
        tcsetattr(STDIN_FILENO, TCSANOW, &usual);
}

static void take_terminal(void)
{
    has_keys = is_in_front() && tcgetattr(STDIN_FILENO, &usual) == 0;
    if (!has_keys)
        return;
    struct termios by_key = usual;
    by_key.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    by_key.c_cc[VMIN] = by_key.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &by_key);
}

void controls_catch_pause(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
              NULL);
}

bool controls_open(void)
{
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = note_signal}, NULL);
    take_terminal();
    atexit(restore_terminal);
    return has_keys;
}

static enum control read_key(void)
{
    char key[4] = "";
    has_keys = read(STDIN_FILENO, key, 1) == 1;
    if (key[0] == '\033' && read(STDIN_FILENO, key + 1, 2) == 2)
        return key[2] == 'D' ? CONTROL_BACK : key[2] == 'C' ? CONTROL_FORWARD : CONTROL_NONE;
    return key[0] == ' ' ? CONTROL_PAUSE : CONTROL_NONE;
}

enum control controls_await(int64_t deadline)
{
    for (;;) {
        if (was_continued && atomic_exchange(&was_continued, false)) {
            restore_terminal();
            take_terminal();
            return CONTROL_CONTINUED;
        }
        if (pause_asked && atomic_exchange(&pause_asked, false))
            return CONTROL_PAUSE;
        int64_t now = ridl_monotonic_ns();
        if (should_stop() || (now >= deadline && now < next_look))
            return CONTROL_NONE;
        next_look = now + STOP_INTERVAL;
        struct pollfd keys = {.fd = has_keys ? STDIN_FILENO : -1, .events = POLLIN};
        struct timespec left = {.tv_nsec = MIN(MAX(deadline - now, 0), STOP_INTERVAL)};
        if (ppoll(&keys, 1, &left, NULL) > 0)
            return read_key();
    }
}
