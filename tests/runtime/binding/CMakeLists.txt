ridl_add_suite(binding SOURCES binding_test.c LIBRARIES runtime_fixture)
ridl_add_contracts(test-binding robonix/system/debug/ping)
