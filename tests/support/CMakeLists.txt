pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)

# A suite also links ridl::ridl or ridl_transport, for the status functions.
add_library(test_support STATIC checks.c child.c domain.c mappings.c processes.c shell.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/transport/include)
target_link_libraries(test_support PUBLIC PkgConfig::criterion PRIVATE PkgConfig::libseccomp)

# Apart, because it replaces malloc in the suites that link it.
add_library(test_cost STATIC cost.c)
target_link_libraries(test_cost PUBLIC test_support)
if(RIDL_SANITIZE MATCHES "address|thread|leak|memory")
  target_compile_definitions(test_cost PRIVATE SANITIZER_OWNS_MALLOC)
endif()
