set(compiler ${CMAKE_C_COMPILER})
if(RIDL_SANITIZE)
  string(APPEND compiler " -fsanitize=${RIDL_SANITIZE}")
endif()

ridl_add_suite(install SOURCES install_test.c LIBRARIES runtime_fixture DEPENDS ridl_catalog_ridl)
target_compile_definitions(test-install PRIVATE
                           CMAKE="${CMAKE_COMMAND}"
                           BINDIR="${CMAKE_INSTALL_BINDIR}" LIBDIR="${CMAKE_INSTALL_LIBDIR}"
                           COMPILER="${compiler}")

# Never built here. It is listed so that tools know how it is compiled.
add_library(install_user OBJECT EXCLUDE_FROM_ALL user.c)
target_link_libraries(install_user PRIVATE runtime_fixture)
