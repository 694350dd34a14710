if(NOT TARGET ridl-bridge OR NOT CYCLONEDDS_IDLC)
  return()
endif()
set(types ${CMAKE_CURRENT_SOURCE_DIR}/../subjects/cyclonedds.idl)
add_custom_command(OUTPUT cyclonedds.c cyclonedds.h DEPENDS ${types}
                   COMMAND ${CYCLONEDDS_IDLC} -t ${types})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/cyclonedds.c PROPERTIES COMPILE_OPTIONS -w)
add_executable(ridl-bench-bridge main.c ../subjects/sandbox.c
               ${CMAKE_CURRENT_BINARY_DIR}/cyclonedds.c)
ridl_add_contracts(ridl-bench-bridge robonix/hal/localization/pose robonix/prm/camera/depth)
target_include_directories(ridl-bench-bridge SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ridl-bench-bridge PRIVATE PkgConfig::bridge_dds ridl-bench-harness)
add_dependencies(ridl-bench-bridge ridl_command ridld ridl-keeper)
