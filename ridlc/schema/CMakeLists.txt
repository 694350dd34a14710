pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)

add_library(ridl_schema STATIC
            annotation_parser.c arena.c closure.c contract_builder.c contract_parser.c definition.c
            derived.c given.c hash.c interface_parser.c lexer.c listing.c message_parser.c names.c package.c
            report.c schema.c search.c service_hash.c source.c type_builder.c type_parser.c value.c
            idl/declarations.c idl/expressions.c idl/files.c idl/structs.c idl/tokens.c
            idl/writer.c)
target_include_directories(ridl_schema PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(ridl_schema PRIVATE PkgConfig::nettle)
file(RELATIVE_PATH bin_to_catalog
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/ridl/catalog)
target_compile_definitions(ridl_schema PRIVATE RIDL_CATALOG_FROM_BINDIR="${bin_to_catalog}")

install(DIRECTORY include/ridl TYPE INCLUDE)
