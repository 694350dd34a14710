pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)

# A suite also links ridl::ridl or ridl_transport, for the status functions.
add_library(test_support STATIC
            checks.c child.c container.c domain.c mappings.c processes.c roudi.c shell.c)
set_property(SOURCE container.c roudi.c PROPERTY COMPILE_DEFINITIONS
             TEST_BINARY_DIR="${PROJECT_BINARY_DIR}" TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
             SPARSE_MEMSET="$<TARGET_FILE:ridl_sparse_memset>")
add_dependencies(test_support ridl_sparse_memset)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/transport/include)
target_link_libraries(test_support PUBLIC PkgConfig::criterion PRIVATE PkgConfig::libseccomp)

# Apart, because it replaces malloc in the suites that link it.
add_library(test_cost STATIC cost.c)
target_link_libraries(test_cost PUBLIC test_support)
if(RIDL_SANITIZE MATCHES "address|thread|leak|memory")
  target_compile_definitions(test_cost PRIVATE SANITIZER_OWNS_MALLOC)
endif()
