# Adds the other transports to ridl-bench. One that is not found is skipped when the program runs.
target_sources(ridl-bench PRIVATE subjects/cyclonedds.c subjects/iceoryx.c subjects/iceoryx2.c
               subjects/ridl_ports.c subjects/roudi.c subjects/sandbox.c subjects/zeromq.c)

file(STRINGS ${ICEORYX_BINDING_C_INCLUDE_DIR}/iceoryx_versions.hpp line REGEX LATEST_RELEASE_VERSION)
string(REGEX MATCH "[0-9.]+" version "${line}")
target_include_directories(ridl-bench SYSTEM PRIVATE ${ICEORYX_BINDING_C_INCLUDE_DIR})
target_link_libraries(ridl-bench PRIVATE ${ICEORYX_BINDING_C_LIBRARY})
target_compile_definitions(ridl-bench PRIVATE BENCH_ICEORYX_VERSION="${version}"
                           BENCH_ICEORYX_LIBRARY="${ICEORYX_BINDING_C_LIBRARY}")

# `tools/dev bench` builds this library with cargo, and puts it beside ridl's.
set(library libridl_bench_iceoryx2.so)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS subjects/iceoryx2/Cargo.toml)
file(STRINGS subjects/iceoryx2/Cargo.toml line REGEX "^iceoryx2 =")
string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${line}")
target_link_libraries(ridl-bench PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(ridl-bench PRIVATE BENCH_ICEORYX2_VERSION="${version}"
                           BENCH_ICEORYX2_LIBRARY="${library}")
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${library} TYPE LIB OPTIONAL)

pkg_check_modules(libzmq IMPORTED_TARGET libzmq)
if(libzmq_FOUND)
  target_link_libraries(ridl-bench PRIVATE PkgConfig::libzmq)
  target_compile_definitions(ridl-bench PRIVATE BENCH_ZEROMQ_VERSION="${libzmq_VERSION}")
endif()

pkg_check_modules(cyclonedds IMPORTED_TARGET CycloneDDS>=0.10)
find_program(CYCLONEDDS_IDLC idlc)
if(cyclonedds_FOUND AND CYCLONEDDS_IDLC)
  add_custom_command(OUTPUT cyclonedds.c cyclonedds.h DEPENDS subjects/cyclonedds.idl
                     COMMAND ${CYCLONEDDS_IDLC} -t ${CMAKE_CURRENT_SOURCE_DIR}/subjects/cyclonedds.idl)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/cyclonedds.c PROPERTIES COMPILE_OPTIONS -w)
  target_sources(ridl-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cyclonedds.c)
  target_include_directories(ridl-bench SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(ridl-bench PRIVATE PkgConfig::cyclonedds)
  target_compile_definitions(ridl-bench PRIVATE BENCH_CYCLONEDDS_VERSION="${cyclonedds_VERSION}")
endif()
