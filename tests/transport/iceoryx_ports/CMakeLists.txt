ridl_add_suite(iceoryx-ports SOURCES ports_test.c LIBRARIES runtime_fixture)
