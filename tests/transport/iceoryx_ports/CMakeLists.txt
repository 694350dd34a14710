add_executable(test-stock-subscriber stock_subscriber.c)
set_target_properties(test-stock-subscriber PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
ridl_add_contracts(test-stock-subscriber robonix/prm/camera/depth)

ridl_add_suite(iceoryx-ports
               SOURCES faults_test.c neighbours_test.c queues_test.c
               LIBRARIES runtime_fixture ${CMAKE_DL_LIBS}
               DEPENDS test-stock-subscriber)

target_include_directories(test-stock-subscriber SYSTEM PRIVATE ${ICEORYX_BINDING_C_INCLUDE_DIR})
target_link_libraries(test-stock-subscriber PRIVATE ${ICEORYX_BINDING_C_LIBRARY})
target_compile_definitions(test-iceoryx-ports PRIVATE BINDING="${ICEORYX_BINDING_C_LIBRARY}")
