add_library(ridlc_checks STATIC checks.c)
target_link_libraries(ridlc_checks PUBLIC ridl_schema PkgConfig::criterion)
target_compile_definitions(ridlc_checks PRIVATE TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

ridl_add_suite(schema
               SOURCES schema/contract_test.c schema/definition_test.c schema/idl_test.c
                       schema/limits_test.c schema/memory_test.c schema/message_test.c schema/search_test.c
               LIBRARIES ridlc_checks)
target_link_options(test-schema PRIVATE LINKER:--wrap=calloc,--wrap=reallocarray,--wrap=tsearch)

ridl_add_suite(ridlc
               SOURCES build_test.c command_test.c compile_test.c corpus_test.c generated_test.c
                       encodings_test.c
               LIBRARIES ridlc_checks DEPENDS ridlc ridl_catalog_ridl)
ridl_add_contracts(test-ridlc samples)
target_compile_definitions(test-ridlc PRIVATE TEST_CMAKE="${CMAKE_COMMAND}")
