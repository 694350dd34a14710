# The keeper: the only program that links iceoryx. Its package file wants C++, so it is not used.
find_library(ICEORYX_BINDING_C_LIBRARY iceoryx_binding_c REQUIRED)
find_path(ICEORYX_BINDING_C_INCLUDE_DIR iceoryx_binding_c/runtime.h REQUIRED
          PATH_SUFFIXES iceoryx/v2.0.3 iceoryx/v2.0.4 iceoryx/v2.0.5 iceoryx/v2.0.6)

# It runs inside iox-roudi, which has no sanitizer's runtime.
add_library(ridl_sparse_memset MODULE keeper/sparse_memset.c)
set_target_properties(ridl_sparse_memset PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(ridl_sparse_memset PRIVATE -fno-builtin -fno-sanitize=all)
target_link_options(ridl_sparse_memset PRIVATE -fno-sanitize=all -s)
target_link_libraries(ridl_sparse_memset PRIVATE ${CMAKE_DL_LIBS})

add_executable(ridl-keeper
               keeper/leases.c keeper/lender.c keeper/main.c keeper/pools.c keeper/ports.c
               keeper/roudi.c keeper/sandbox.c keeper/survey.c keeper/transcript.c)
target_include_directories(ridl-keeper SYSTEM PRIVATE ${ICEORYX_BINDING_C_INCLUDE_DIR})
target_link_libraries(ridl-keeper PRIVATE ridl_transport ${ICEORYX_BINDING_C_LIBRARY})
install(TARGETS ridl-keeper)

function(keeper_embed source macro file)
  set_source_files_properties(${source} PROPERTIES
                              COMPILE_DEFINITIONS "${macro}=\"${file}\"" OBJECT_DEPENDS "${file}")
endfunction()
keeper_embed(keeper/pools.c DEFAULT_POOLS_FILE ${CMAKE_CURRENT_SOURCE_DIR}/keeper/pools.toml)
keeper_embed(keeper/roudi.c SPARSE_MEMSET_FILE
             ${CMAKE_CURRENT_BINARY_DIR}/libridl_sparse_memset.so)
add_dependencies(ridl-keeper ridl_sparse_memset)
install(FILES keeper/pools.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/ridl)
