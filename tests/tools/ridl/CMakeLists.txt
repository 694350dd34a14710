ridl_add_suite(cli SOURCES usage_test.c LIBRARIES tool_fixture)
