pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.13)

set(build "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, $<IF:$<CONFIG:>,no build type,$<CONFIG>>")
if(RIDL_SANITIZE)
  string(APPEND build ", sanitizers ${RIDL_SANITIZE}")
endif()

# Everything but the list of subjects, so that a test can bring its own.
add_library(ridl-bench-harness STATIC
  command.c
  harness/machine.c harness/process.c harness/progress.c harness/run.c harness/stage.c
  harness/team.c harness/usage.c
  report/statistics.c report/table.c report/targets.c
  scenarios/pingpong.c scenarios/throughput.c
  subjects/floor.c)
target_link_libraries(ridl-bench-harness PUBLIC PkgConfig::jansson Threads::Threads)
target_compile_definitions(ridl-bench-harness PUBLIC BENCH_BUILD="${build}")

add_executable(ridl-bench main.c subjects/iceoryx.c)
target_link_libraries(ridl-bench PRIVATE ridl-bench-harness)
install(TARGETS ridl-bench)

# Peers are optional: one that is missing shows as skipped. iceoryx's own CMake package needs C++.
find_library(ICEORYX_C_LIBRARY iceoryx_binding_c)
find_path(ICEORYX_C_INCLUDE_DIR iceoryx_binding_c/publisher.h PATH_SUFFIXES iceoryx/v2.0.3)
if(ICEORYX_C_LIBRARY AND ICEORYX_C_INCLUDE_DIR)
  file(STRINGS ${ICEORYX_C_INCLUDE_DIR}/iceoryx_versions.hpp line REGEX "LATEST_RELEASE_VERSION")
  string(REGEX MATCH "[0-9.]+" version "${line}")
  target_sources(ridl-bench PRIVATE subjects/roudi.c)
  target_include_directories(ridl-bench SYSTEM PRIVATE ${ICEORYX_C_INCLUDE_DIR})
  target_link_libraries(ridl-bench PRIVATE ${ICEORYX_C_LIBRARY})
  target_compile_definitions(ridl-bench PRIVATE BENCH_ICEORYX_VERSION="${version}"
                             BENCH_ICEORYX_LIBRARY="${ICEORYX_C_LIBRARY}")
endif()
