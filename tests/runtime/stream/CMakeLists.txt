ridl_add_suite(stream
               SOURCES delivery_test.c holds_test.c lossless_test.c memory_test.c options_test.c pools_test.c
                       sizes_test.c steady_test.c waiting_test.c
               LIBRARIES runtime_fixture test_cost)
ridl_add_contracts(test-stream robonix/prm/camera/rgb)
