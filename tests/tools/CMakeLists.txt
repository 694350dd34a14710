add_library(tool_fixture STATIC tool.c)
target_link_libraries(tool_fixture PUBLIC dynamic_fixture)
target_compile_definitions(tool_fixture PRIVATE PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(tool_fixture ridl_command)

add_subdirectory(text)
add_subdirectory(ridl)
add_subdirectory(bag)
