/* A doorbell is an eventfd. Its owner sleeps on it, and anyone with a copy wakes the owner. */
#ifndef RIDL_TRANSPORT_OS_DOORBELL_H
#define RIDL_TRANSPORT_OS_DOORBELL_H

#include "transport/os/cpu.h"
#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <stdatomic.h>
#include <sys/eventfd.h>

static inline ridl_status doorbell_open(int *doorbell)
{
    fd_begin();
    *doorbell = fd_end(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    return *doorbell >= 0 ? RIDL_OK : fail_errno("cannot make an eventfd");
}

/* Never blocks; safe in a signal handler. */
static inline void doorbell_ring(int doorbell)
{
    eventfd_write(doorbell, 1);
}

/* Its owner counts its sleeps in shared memory. Rings once for each new count. After a fence. */
static inline void doorbell_answer(const _Atomic uint32_t *sleeps, uint32_t *woken_at, int doorbell)
{
    uint32_t count = atomic_load_explicit(sleeps, memory_order_relaxed);
    if (UNLIKELY(count != *woken_at)) {
        *woken_at = count;
        doorbell_ring(doorbell);
    }
}

static inline void doorbell_clear(int doorbell)
{
    eventfd_t rings;
    eventfd_read(doorbell, &rings);
}

#endif
