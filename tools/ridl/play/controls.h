/* What the user asks of a running player: keys on a terminal, and SIGUSR1 to pause or go on. */
#ifndef RIDL_TOOLS_RIDL_PLAY_CONTROLS_H
#define RIDL_TOOLS_RIDL_PLAY_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

enum control {
    CONTROL_NONE,
    CONTROL_PAUSE,
    CONTROL_BACK,
    CONTROL_FORWARD,
    CONTROL_CONTINUED, /* the process was stopped for a while */
};

/* Before any slow work, since the signal would otherwise end the program. */
void controls_catch_pause(void);

/* True if keys will be read. The terminal is put back at exit. */
bool controls_open(void);

/* Waits for one until `deadline`, on the clock of ridl_monotonic_ns, or until should_stop. */
enum control controls_await(int64_t deadline);

#endif
