#ifndef RIDL_TESTS_TRANSPORT_ICEORYX_PORTS_PORTS_H
#define RIDL_TESTS_TRANSPORT_ICEORYX_PORTS_PORTS_H

#include "tests/runtime/frames.h"
#include "tests/support/roudi.h"

/* The two of RouDi's default pools that SMALL and VGA frames come from. */
#define STOCK_POOLS ROUDI_POOL(16384, 1000) ROUDI_POOL(4194304, 10)

/* Like Test, on iceoryx-ports. `pools` is as run_on_ports has it. */
#define PortsTest(suite, name, pools)                                                              \
    static void name(void);                                                                        \
    Test(suite, name)                                                                              \
    {                                                                                              \
        run_on_ports(pools, name);                                                                 \
    }                                                                                              \
    static void name(void)

#endif
