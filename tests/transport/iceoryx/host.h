/* Plays the broker's part for one real keeper. */
#ifndef RIDL_TESTS_TRANSPORT_ICEORYX_HOST_H
#define RIDL_TESTS_TRANSPORT_ICEORYX_HOST_H

#include "tests/support/checks.h"
#include "transport/iceoryx/source.h"

#include <sys/types.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

#define POOLS_HEAD "[general]\nversion = 1\n[[segment]]\n"
#define POOL(size, count) "[[segment.mempool]]\nsize = " #size "\ncount = " #count "\n"

/* Tests of this suite are skipped where namespaces are denied. */
#define KEEPER_SUITE(name) TestSuite(name, .init = host_open, .fini = host_close)

extern struct test_host {
    struct transport_host base;
    char folder[32];     /* the test's own, under /tmp; first on PATH */
    const char *command; /* a shell command that executes the keeper, which is "$0" */
    pid_t keeper;        /* 0: none was started */
    int starts;
    void (*after_dial)(void);
} host;

void host_open(void);
void host_close(void);

/* Hangs up on the keeper, reaps it and gives its wait status. */
int host_stop_keeper(void);

/* Makes an executable file in the folder. The path is valid until the next call. */
const char *host_write_file(const char *name, const char *text);
void host_use_pools(const char *text);

/* The keeper's only child, once it has served a region. */
pid_t host_roudi(void);

ridl_status ask_region(uint64_t length, struct region *region);
struct region take_region(const char *channel, uint64_t length);

#endif
