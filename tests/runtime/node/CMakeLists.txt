ridl_add_suite(node SOURCES links_test.c matching_test.c process_test.c relinking_test.c settings_test.c
               LIBRARIES runtime_fixture)
