add_subdirectory(schema)

add_executable(ridlc
               diagnostics.c main.c output.c visible.c
               emit/contract.c emit/fingerprint.c emit/header.c emit/literals.c emit/message.c
               emit/names.c emit/stubs.c emit/templates.c emit/wrappers.c)
add_executable(ridl::ridlc ALIAS ridlc)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
target_link_libraries(ridlc PRIVATE ridl_schema PkgConfig::nettle)

# ridlc looks for the catalog from where it lies, so the build tree is laid out like an install.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ridl)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/catalog ${PROJECT_BINARY_DIR}/share/ridl/catalog
     SYMBOLIC)

include(cmake/ridl-contracts.cmake)

# ridl_catalog has the headers of the whole catalog.
ridl_add_contracts(ridl_catalog catalog)
set_target_properties(ridl_catalog_ridl PROPERTIES EXCLUDE_FROM_ALL OFF)
get_target_property(catalog_headers ridl_catalog RIDL_HEADER_DIRECTORIES)

install(TARGETS ridlc EXPORT ridl)
install(DIRECTORY catalog DESTINATION ${CMAKE_INSTALL_DATADIR}/ridl)
install(DIRECTORY ${catalog_headers}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ridl/catalog)
install(FILES cmake/ridl-contracts.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ridl)
