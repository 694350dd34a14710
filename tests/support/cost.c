#include "tests/support/cost.h"

#include "tests/support/checks.h"
#include "tests/support/child.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NO_SECCOMP = 77
};

static _Thread_local struct cost *counting;

static void count(void)
{
    if (counting)
        counting->allocations++;
}

#ifdef SANITIZER_OWNS_MALLOC
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));

static void count_free(const volatile void *memory)
{
    (void)memory;
    count();
}

static void count_malloc(const volatile void *memory, size_t size)
{
    (void)size;
    count_free(memory);
}

__attribute__((constructor)) static void install_hooks(void)
{
    __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);
}
#else
/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define COUNTED(name, real, parameters, arguments)                                                 \
    RIDL_API void *name parameters                                                                 \
    {                                                                                              \
        extern void *real parameters;                                                              \
        count();                                                                                   \
        return real arguments;                                                                     \
    }

COUNTED(malloc, __libc_malloc, (size_t size), (size))
COUNTED(calloc, __libc_calloc, (size_t items, size_t size), (items, size))
COUNTED(realloc, __libc_realloc, (void *memory, size_t size), (memory, size))
COUNTED(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), (alignment, size))

RIDL_API int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}

RIDL_API void free(void *memory)
{
    extern void __libc_free(void *);
    if (memory)
        count();
    __libc_free(memory);
}
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#endif

struct run {
    void (*prepare)(void);
    void (*work)(void);
    struct cost *cost; /* shared with the parent */
};

/* Not _exit, before which a sanitizer makes system calls of its own. */
static void leave(void)
{
    syscall(SYS_exit_group, 0);
}

static void note_system_call(int number, siginfo_t *signal, void *context)
{
    (void)number, (void)context;
    counting->system_call = signal->si_syscall;
    leave();
}

/* Without libseccomp, which goes on to free memory under the filter that it has loaded. */
static bool trap_system_calls(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = note_system_call, .sa_flags = SA_SIGINFO},
              NULL);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static void measure(void *argument)
{
    const struct run *run = argument;
    run->prepare();
    if (!trap_system_calls())
        _exit(NO_SECCOMP);
    counting = run->cost;
    run->work();
    leave();
}

static struct cost measure_in_child(void (*prepare)(void), void (*work)(void))
{
    struct cost *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *shared = (struct cost){.system_call = NO_SYSTEM_CALL};
    int status = child_wait(child_start(measure, &(struct run){prepare, work, shared}));
    if (status == NO_SECCOMP)
        cr_skip_test("this host has no seccomp");
    assert_equal(status, 0);
    struct cost cost = *shared;
    munmap(shared, sizeof *shared);
    return cost;
}

static void read_clock(void)
{
    clock_now();
}

struct cost cost_of(void (*prepare)(void), void (*work)(void))
{
    if (measure_in_child(read_clock, read_clock).system_call != NO_SYSTEM_CALL)
        cr_skip_test("reading this host's clock is a system call");
    return measure_in_child(prepare, work);
}
