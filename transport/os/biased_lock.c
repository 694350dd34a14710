#include "transport/os/biased_lock.h"

#include "transport/os/clock.h"

#include <linux/membarrier.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void biased_locks_prepare(void)
{
    if (__libc_single_threaded)
        membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void biased_lock_init(struct biased_lock *lock)
{
    *lock =
        (struct biased_lock){.was_biased = !membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)};
    mutex_init(&lock->mutex);
}

void biased_lock_destroy(struct biased_lock *lock)
{
    pthread_mutex_destroy(&lock->mutex);
}

void biased_lock_slowly(struct biased_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    if (!lock->was_biased) {
        lock->was_biased = true;
        atomic_store_explicit(&lock->owner, __builtin_thread_pointer(), memory_order_relaxed);
    } else if (atomic_load_explicit(&lock->owner, memory_order_relaxed)) {
        atomic_store_explicit(&lock->owner, NULL, memory_order_relaxed);
        /* Makes the signal fence in biased_lock a full one: the owner now either sees that it is
         * the owner no more, or is seen to be inside. */
        membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
        struct timespec pause = to_timespec(RIDL_US(10));
        while (atomic_load_explicit(&lock->owner_inside, memory_order_acquire))
            nanosleep(&pause, NULL);
    }
}
