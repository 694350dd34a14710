ridl_add_suite(chaos
               SOURCES actors.c call_actors.c calls_test.c chaos.c endurance_test.c
                       publishers_test.c readers_test.c services_test.c stream_actors.c
               LIBRARIES runtime_fixture)
ridl_add_contracts(test-chaos ../runtime/call/contracts/echo.ridl
                   ../runtime/call/contracts/errand.ridl)
