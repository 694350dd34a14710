ridl_add_suite(socket SOURCES lanes_test.c LIBRARIES runtime_fixture)
ridl_add_contracts(test-socket robonix/system/debug/ping)
# libridl does not export its verifiers.
ridl_add_suite(frames
               SOURCES frames_test.c verify_test.c ${PROJECT_SOURCE_DIR}/runtime/message/verify.c
                       ${PROJECT_SOURCE_DIR}/runtime/call/verify.c
               LIBRARIES test_support ridl_transport)
target_include_directories(test-frames PRIVATE $<TARGET_PROPERTY:ridl,INTERFACE_INCLUDE_DIRECTORIES>)
