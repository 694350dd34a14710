pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)

# A suite also links ridl::ridl or ridl_transport, for the status functions.
add_library(test_support STATIC checks.c child.c domain.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/transport/include)
target_link_libraries(test_support PUBLIC PkgConfig::criterion PRIVATE PkgConfig::libseccomp)
