pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.13)

set(build "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, $<IF:$<CONFIG:>,no build type,$<CONFIG>>")
if(RIDL_SANITIZE)
  string(APPEND build ", sanitizers ${RIDL_SANITIZE}")
endif()

# Everything but the list of subjects, so that a test can bring its own.
add_library(ridl-bench-harness STATIC
  command.c options.c
  harness/machine.c harness/process.c harness/progress.c harness/row.c harness/run.c
  harness/stage.c harness/team.c harness/usage.c
  report/charts.c report/compare.c report/html.c report/markup.c report/outputs.c
  report/statistics.c report/svg.c report/table.c report/targets.c report/units.c
  scenarios/custom.c scenarios/paced.c scenarios/pingpong.c scenarios/pipeline.c
  scenarios/roundtrip.c scenarios/sensors.c scenarios/startup.c scenarios/throughput.c
  subjects/contract.c subjects/floor.c subjects/payload.c)
target_link_libraries(ridl-bench-harness PUBLIC PkgConfig::jansson Threads::Threads ridl::ridl m)
target_compile_definitions(ridl-bench-harness PUBLIC BENCH_BUILD="${build}")

add_executable(ridl-bench main.c subjects/ridl.c subjects/ridl_calls.c subjects/ridl_dynamic.c)
ridl_add_contracts(ridl-bench robonix/hal/localization/pose robonix/prm/camera/depth contracts)
target_link_libraries(ridl-bench PRIVATE ridl-bench-harness)
include(subjects/peers.cmake)
add_dependencies(ridl-bench ridld ridl-keeper)
install(TARGETS ridl-bench COMPONENT bench)

add_subdirectory(bags)
add_subdirectory(bridge)
