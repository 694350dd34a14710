ridl_add_suite(node SOURCES links_test.c matching_test.c process_test.c relinking_test.c settings_test.c
               LIBRARIES runtime_fixture)
ridl_add_suite(rhythm SOURCES allowance_test.c rhythm_test.c
               ${PROJECT_SOURCE_DIR}/runtime/node/allowance.c ${PROJECT_SOURCE_DIR}/runtime/node/rhythm.c
               LIBRARIES test_support ridl_os)
