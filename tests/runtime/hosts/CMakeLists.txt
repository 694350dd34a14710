add_executable(test-neighbour neighbour.c)
set_target_properties(test-neighbour PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_include_directories(test-neighbour SYSTEM PRIVATE ${ICEORYX_BINDING_C_INCLUDE_DIR})
target_link_libraries(test-neighbour PRIVATE ${ICEORYX_BINDING_C_LIBRARY})

ridl_add_suite(hosts
               SOURCES limits_test.c neighbours_test.c places_test.c
               LIBRARIES runtime_fixture
               DEPENDS test-neighbour)
if(RIDL_SANITIZE)
  target_compile_definitions(test-hosts PRIVATE SANITIZED)
endif()
