ridl_add_suite(input SOURCES input_test.c LIBRARIES runtime_fixture)
ridl_add_contracts(test-input contracts)
