ridl_add_suite(observe SOURCES ../call/calls.c calls_test.c clock_test.c streams_test.c
               LIBRARIES runtime_fixture test_cost)
ridl_add_contracts(test-observe ../call/contracts ../input/contracts)
