/* The few things that differ between processors, and a lock that suits real-time threads. */
#ifndef RIDL_TRANSPORT_OS_CPU_H
#define RIDL_TRANSPORT_OS_CPU_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    CACHE_LINE = 64
};

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* A call that users make for every sample is compiled as one piece, apart from its rare paths. */
#define HOT __attribute__((flatten))
/* A slow stream's writer wakes with cold caches, where each page of code costs a third of a
 * microsecond. So what it runs for every sample lies together. */
#define SENDING __attribute__((section("ridl_sending")))
#define RARE __attribute__((noinline, cold))

/* One turn of a spinning loop. */
static inline void cpu_relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb"); /* `yield` does nothing on most cores */
#endif
}

/* A steady counter of unknown rate. Unlike the clock, it does not wait for earlier loads. */
static inline uint64_t cpu_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

static inline void prefetch_for_writing(const void *address)
{
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(address)); /* the builtin needs a -m flag to say so */
#else
    __builtin_prefetch(address, 1);
#endif
}

static inline void prefetch_range(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}

/* Its holder runs at the priority of whoever waits for it. */
static inline void mutex_init(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

#endif
