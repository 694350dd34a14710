ridl_add_suite(message
               SOURCES loop.c building_test.c compiling_test.c copying_test.c misuse_test.c
                       room_test.c
               LIBRARIES runtime_fixture)
ridl_add_contracts(test-message contracts)

# Quoted for the shell in which compiling_test.c runs the compilers.
get_target_property(generated test-message RIDL_HEADER_DIRECTORIES)
get_target_property(public ridl INTERFACE_INCLUDE_DIRECTORIES)
list(JOIN public "' '" folders)
list(JOIN public "' -I'" flags)
target_compile_definitions(test-message PRIVATE
                           "PUBLIC_FOLDERS=\"'${folders}'\""
                           "INCLUDE_FLAGS=\"-I'${flags}' -I'${generated}'\"")
