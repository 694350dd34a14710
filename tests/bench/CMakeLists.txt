add_executable(faulty-bench faulty.c)
target_link_libraries(faulty-bench PRIVATE ridl-bench-harness)
set_target_properties(faulty-bench PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

ridl_add_suite(bench-report SOURCES report_test.c LIBRARIES ridl-bench-harness)
ridl_add_suite(bench-outputs SOURCES outputs_test.c program.c LIBRARIES ridl-bench-harness
               DEPENDS ridl-bench)
ridl_add_suite(bench-command SOURCES command_test.c peers_test.c program.c truth_test.c
               LIBRARIES ridl-bench-harness test_support ridl::ridl
               DEPENDS ridl-bench faulty-bench)
# Paced runs mostly sleep, so more fit side by side than there are CPUs.
set_property(TEST bench-command APPEND PROPERTY ENVIRONMENT CRITERION_JOBS=4)
set_property(TEST bench-command PROPERTY RUN_SERIAL TRUE)
