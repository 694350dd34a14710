# The target `ridl` is the library.
add_executable(ridl_command
               address.c arguments.c console.c main.c
               describe.c
               )
set_target_properties(ridl_command PROPERTIES OUTPUT_NAME ridl)
target_link_libraries(ridl_command PRIVATE ridl_text m)
install(TARGETS ridl_command)
