/* A mutex that costs its first user two plain stores, until a second thread uses it.
 *
 * Taking a mutex waits for all earlier stores. Between a loan and its publishing those are to lines
 * that a reader is polling, so the wait would double a hand-off. */
#ifndef RIDL_TRANSPORT_OS_BIASED_LOCK_H
#define RIDL_TRANSPORT_OS_BIASED_LOCK_H

#include "transport/os/cpu.h"

#include <stdatomic.h>

struct biased_lock {
    void *_Atomic owner; /* the thread that it is biased to, if any */
    atomic_bool owner_inside;
    bool was_biased; /* under the mutex */
    pthread_mutex_t mutex;
};

/* Before the library starts its thread: biased_lock_init is quick after this, and otherwise takes
 * some milliseconds the first time. */
void biased_locks_prepare(void);

void biased_lock_init(struct biased_lock *lock);
void biased_lock_destroy(struct biased_lock *lock);
__attribute__((noinline)) void biased_lock_slowly(struct biased_lock *lock);

/* True if the mutex was not needed; biased_unlock wants that back. */
static inline bool biased_lock(struct biased_lock *lock)
{
    void *self = __builtin_thread_pointer();
    if (atomic_load_explicit(&lock->owner, memory_order_relaxed) == self) {
        atomic_store_explicit(&lock->owner_inside, true, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst); /* the membarrier in biased_lock_slowly */
        if (atomic_load_explicit(&lock->owner, memory_order_relaxed) == self)
            return true;
        atomic_store_explicit(&lock->owner_inside, false, memory_order_release);
    }
    biased_lock_slowly(lock);
    return false;
}

static inline void biased_unlock(struct biased_lock *lock, bool by_bias)
{
    if (by_bias) /* releases to biased_lock_slowly's wait */
        atomic_store_explicit(&lock->owner_inside, false, memory_order_release);
    else
        pthread_mutex_unlock(&lock->mutex);
}

#endif
