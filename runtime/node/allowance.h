/* What the `auto` wait knows of the calling thread. It is the thread's, so that the budget for
 * spinning holds however many endpoints the thread waits for. */
#ifndef RIDL_RUNTIME_NODE_ALLOWANCE_H
#define RIDL_RUNTIME_NODE_ALLOWANCE_H

#include <ridl/status.h>

#include <stdbool.h>

/* Outlasts a sleeping peer's waking. */
#define LONGEST_BLIND_SPIN RIDL_US(150)

/* A twentieth of the time that passes may be spent, unless others are waiting for the core. */
bool allowance_permits_spin(int64_t at);
void allowance_spend(int64_t now, int64_t cost);

/* How long after its time a sleep usually ends: the kernel's slack, and the core's waking. */
int64_t allowance_alarm_delay(void);
void allowance_note_alarm(int64_t now, int64_t delay);

#endif
