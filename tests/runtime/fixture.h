/* What the suites of libridl share: a domain, nodes that close with the test, and the transports.
 */
#ifndef RIDL_TESTS_RUNTIME_FIXTURE_H
#define RIDL_TESTS_RUNTIME_FIXTURE_H

#include "tests/support/checks.h"
#include "tests/support/child.h"
#include "tests/support/domain.h"

#include <ridl/ridl.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers */
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define PUBLISHING(...) (&(ridl_publisher_options){__VA_ARGS__})
#define SUBSCRIBING(...) (&(ridl_subscriber_options){__VA_ARGS__})

/* Each test has a domain of its own, on `shm` unless it says otherwise. */
#define RUNTIME_SUITE(name) TestSuite(name, .init = fixture_open, .fini = fixture_close)

/* Every transport: its name in a test's, and in RIDL_TRANSPORT. */
#define SHARED_RING_TRANSPORTS(X, suite, name)                                                     \
    X(suite, name, iceoryx, "iceoryx")                                                             \
    X(suite, name, shm, "shm")
#define ZERO_COPY_TRANSPORTS(X, suite, name)                                                       \
    SHARED_RING_TRANSPORTS(X, suite, name)                                                         \
    X(suite, name, iceoryx_ports, "iceoryx-ports")
#define TRANSPORTS(X, suite, name)                                                                 \
    ZERO_COPY_TRANSPORTS(X, suite, name)                                                           \
    X(suite, name, socket, "socket")

/* Like Test, and gives suite/name_on_iceoryx, suite/name_on_shm and so on. */
#define TransportTest(suite, name) TEST_ON_EACH(TRANSPORTS, suite, name)
/* For what only shared memory can do. */
#define ZeroCopyTest(suite, name) TEST_ON_EACH(ZERO_COPY_TRANSPORTS, suite, name)
/* For how the ring uses it. */
#define SharedRingTest(suite, name) TEST_ON_EACH(SHARED_RING_TRANSPORTS, suite, name)
#define TEST_ON_EACH(table, suite, name)                                                           \
    static void name(void);                                                                        \
    table(TEST_ON_TRANSPORT, suite, name) static void name(void)
#define TEST_ON_TRANSPORT(suite, name, suffix, transport)                                          \
    Test(suite, name##_on_##suffix)                                                                \
    {                                                                                              \
        run_on_transport(transport, name);                                                         \
    }

void fixture_open(void);
void fixture_close(void);

/* Skips the test if this host cannot run the transport. */
void use_transport(const char *name);

/* On iceoryx-ports the test runs in a child, beside a RouDi of its own: so it uses the assertions
 * of checks.h, not Criterion's. */
void run_on_transport(const char *name, void (*test)(void));
/* The same, with these pools of roudi.h; NULL: there is no RouDi. */
void run_on_ports(const char *pools, void (*test)(void));

/* For a test that goes up to a limit, which is lower on iceoryx-ports. */
bool is_on_ports(void);
uint32_t limit_of(uint32_t usual, uint32_t on_ports);

/* The pools of a keeper that has yet to start: pairs of largest region and count, then 0. */
void use_pools(const size_t *pools);

/* Closed with the test, or by close_node. */
ridl_node *open_node(const char *name);
void close_node(ridl_node *node);

/* Returns once every process that the test started, brokers and keepers too, has ended. */
void await_no_process(void);

/* Returns once the domain's broker is dead. */
void kill_broker(void);

#endif
