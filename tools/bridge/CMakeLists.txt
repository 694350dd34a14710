# Without this program, `ridl bridge ros2` only says that it was left out.
option(RIDL_BUILD_BRIDGE "Build ridl bridge ros2, if Cyclone DDS 0.10 is found" ON)
if(RIDL_BUILD_BRIDGE)
  # A type of one's own is made through headers that change with each minor version.
  pkg_check_modules(bridge_dds IMPORTED_TARGET GLOBAL CycloneDDS>=0.10 CycloneDDS<0.11)
endif()
if(NOT RIDL_BUILD_BRIDGE OR NOT bridge_dds_FOUND)
  return()
endif()

add_executable(ridl-bridge
               bridge.c main.c
               graph.c network.c parcel.c port.c sertype.c
               binding.c calls.c route.c stream.c
               clocks.c envelope.c host_calls.c
               action.c action_client.c action_server.c ros.c ros_types.c service.c)
target_link_libraries(ridl-bridge PRIVATE ridl_command_base PkgConfig::bridge_dds Threads::Threads)
add_dependencies(ridl_command ridl-bridge)
install(TARGETS ridl-bridge)
