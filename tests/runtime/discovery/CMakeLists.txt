add_executable(print-contract print_contract.c)
set_target_properties(print-contract PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(print-contract PRIVATE ridl::ridl)

ridl_add_suite(discovery SOURCES loading_test.c providers_test.c untyped.c untyped_test.c
               LIBRARIES dynamic_fixture DEPENDS print-contract ridl_catalog_ridl)
ridl_add_contracts(test-discovery robonix/system/map/semantic_query robonix/prm/debug/alerts)
target_compile_definitions(test-discovery PRIVATE
                           CMAKE="${CMAKE_COMMAND}" LIBDIR="${CMAKE_INSTALL_LIBDIR}"
                           PRINT_CONTRACT="$<TARGET_FILE:print-contract>")
