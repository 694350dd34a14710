ridl_add_suite(call
               SOURCES calls.c cancel_test.c command_test.c crowd_test.c late_test.c limits_test.c
                       query_test.c steady_test.c typed_test.c
               LIBRARIES runtime_fixture test_cost)
ridl_add_contracts(test-call contracts)

# Quoted for the shell in which typed_test.c runs the compiler.
get_target_property(folders test-call RIDL_HEADER_DIRECTORIES)
get_target_property(public ridl INTERFACE_INCLUDE_DIRECTORIES)
list(APPEND folders ${public})
list(JOIN folders "' -I'" flags)
target_compile_definitions(test-call PRIVATE "COMPILER=\"'${CMAKE_C_COMPILER}' -I'${flags}'\"")
