add_library(dynamic_fixture STATIC dynamic.c exchange.c random.c)
target_link_libraries(dynamic_fixture PUBLIC runtime_fixture)
target_compile_definitions(dynamic_fixture PUBLIC RIDLC="$<TARGET_FILE:ridl::ridlc>")

ridl_add_suite(contracts SOURCES annotations_test.c exchange_test.c
               LIBRARIES dynamic_fixture)
ridl_add_contracts(test-contracts robonix/prm/camera/intrinsics robonix/hal/arm/arm_control
                   robonix/hal/arm/get_params)
