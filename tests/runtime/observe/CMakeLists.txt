ridl_add_suite(observe SOURCES ../call/calls.c calls_test.c clock_test.c inspect_test.c
               streams_test.c
               LIBRARIES runtime_fixture)
ridl_add_contracts(test-observe ../call/contracts ../input/contracts)
