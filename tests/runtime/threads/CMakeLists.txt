# A plain program, since Criterion does not start under ThreadSanitizer.
add_executable(test-threads main.c answers.c endpoints.c growth.c samples.c)
set_target_properties(test-threads PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(test-threads PRIVATE Threads::Threads)
ridl_add_contracts(test-threads robonix/prm/camera/depth ../call/contracts/errand.ridl
                   ../input/contracts/feed.ridl)
add_test(NAME threads COMMAND test-threads)
set_tests_properties(threads PROPERTIES TIMEOUT 300)
