#include "tests/runtime/fixture.h"

#include "tests/support/roudi.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HUNG_AFTER_SECONDS = 120,
    CHUNK_OVERHEAD = 4096
};

static ridl_node *nodes[64];

void fixture_open(void)
{
    alarm(HUNG_AFTER_SECONDS);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* brokers become our children */
    test_domain_open();
    use_transport("shm");
}

static void close_nodes(void)
{
    pid_t broker = test_domain_broker();
    if (broker > 0)
        kill(broker, SIGCONT);
    for (size_t i = 0; i < COUNT(nodes); i++)
        ridl_node_close(nodes[i]);
}

void fixture_close(void)
{
    close_nodes();
    children_kill();
    await_no_process();
    test_domain_close();
}

void use_transport(const char *name)
{
    if (strcmp(name, "iceoryx") == 0 || strcmp(name, "auto") == 0)
        skip_without_namespaces();
    setenv("RIDL_TRANSPORT", name, 1);
}

static void (*contained_test)(void);

static void run_contained_test(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    contained_test();
    close_nodes();
    children_kill();
}

void run_on_ports(const char *pools, void (*test)(void))
{
    use_transport("iceoryx-ports");
    contained_test = test;
    run_beside_roudi(pools, run_contained_test);
}

void run_on_transport(const char *name, void (*test)(void))
{
    use_transport(name);
    if (is_on_ports())
        run_on_ports(ROOMY_POOLS, test);
    else
        test();
}

bool is_on_ports(void)
{
    const char *name = getenv("RIDL_TRANSPORT");
    return name && strcmp(name, "iceoryx-ports") == 0;
}

uint32_t limit_of(uint32_t usual, uint32_t on_ports)
{
    return is_on_ports() ? on_ports : usual;
}

void use_pools(const size_t *pools)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/pools.toml", test_domain_folder());
    FILE *file = fopen(path, "we");
    assert_true(file);
    fputs("[general]\nversion = 1\n[[segment]]\n", file);
    for (; *pools; pools += 2)
        fprintf(file, "[[segment.mempool]]\nsize = %zu\ncount = %zu\n", pools[0] + CHUNK_OVERHEAD,
                pools[1]);
    fclose(file);
    setenv("RIDL_POOLS", path, 1);
}

static ridl_node **place_of(const ridl_node *node)
{
    size_t i = 0;
    while (nodes[i] != node)
        assert_true(++i < COUNT(nodes));
    return &nodes[i];
}

ridl_node *open_node(const char *name)
{
    ridl_node **place = place_of(NULL);
    assert_ok(ridl_node_open(name, NULL, place));
    return *place;
}

void close_node(ridl_node *node)
{
    *place_of(node) = NULL;
    ridl_node_close(node);
}

void await_no_process(void)
{
    while (wait(NULL) > 0)
        continue;
}

void kill_broker(void)
{
    pid_t broker = test_domain_broker();
    assert_true(broker > 0);
    kill(broker, SIGKILL);
    assert_equal(waitpid(broker, NULL, 0), broker);
}
