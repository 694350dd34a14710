find_program(CYCLONEDDS_IDLC idlc)
if(NOT TARGET ridl-bridge OR NOT CYCLONEDDS_IDLC)
  message(STATUS "The bridge is not tested: that needs Cyclone DDS 0.10 and its idlc")
  return()
endif()

add_custom_command(OUTPUT ros_types.c ros_types.h DEPENDS ros_types.idl
                   COMMAND ${CYCLONEDDS_IDLC} -t ${CMAKE_CURRENT_SOURCE_DIR}/ros_types.idl)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/ros_types.c PROPERTIES COMPILE_OPTIONS -w)
add_executable(dds-peer dds_peer.c ${CMAKE_CURRENT_BINARY_DIR}/ros_types.c)
target_include_directories(dds-peer SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(dds-peer PRIVATE PkgConfig::bridge_dds)

add_executable(bridge-robot robot.c)
ridl_add_contracts(bridge-robot contracts robonix/hal/localization/pose robonix/prm/base/navigate
                   robonix/prm/camera/depth robonix/prm/camera/intrinsics robonix/prm/debug/alerts
                   robonix/system/debug/ping)

set(programs ${PROJECT_BINARY_DIR}/tests/bin)
set_target_properties(dds-peer bridge-robot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs})

add_library(bridge_hosts STATIC hosts.c)
ridl_add_contracts(bridge_hosts contracts robonix/hal/localization/pose robonix/prm/camera/depth)
target_link_libraries(bridge_hosts PUBLIC tool_fixture)
target_compile_definitions(bridge_hosts PRIVATE TEST_PROGRAMS="${programs}"
                           TEST_CONTRACTS="${CMAKE_CURRENT_SOURCE_DIR}/contracts")
add_dependencies(bridge_hosts bridge-robot)

ridl_add_suite(bridge SOURCES hosts_test.c ros_test.c LIBRARIES bridge_hosts DEPENDS dds-peer)

# Not for ctest, since its peer takes a minute or two to build.
add_executable(test-interop interop_test.c)
set_target_properties(test-interop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${programs})
target_link_libraries(test-interop PRIVATE PkgConfig::criterion bridge_hosts)
