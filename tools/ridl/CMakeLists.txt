pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)

# What ridl-bridge needs too.
add_library(ridl_command_base STATIC address.c arguments.c console.c bridge/options.c bridge/plan.c)
target_link_libraries(ridl_command_base PUBLIC ridl_text PRIVATE m)

# The target `ridl` is the library.
add_executable(ridl_command
               complete.c figures.c main.c printer.c
               look/describe.c look/echo.c look/follow.c look/hz.c look/picture.c
               talk/call.c talk/input.c talk/pub.c talk/request.c talk/send.c
               survey/doctor.c survey/doctor_host.c survey/doctor_links.c survey/list.c
               survey/survey.c survey/top.c survey/top_screen.c
               bag/bag.c bag/cat.c bag/info.c bag/record.c bag/recover.c
               play/cast.c play/controls.c play/play.c play/timeline.c play/tracks.c
               bridge/ros2.c
               )
set_target_properties(ridl_command PROPERTIES OUTPUT_NAME ridl)
target_link_libraries(ridl_command PRIVATE ridl_command_base ridl_bag ridl_text PkgConfig::libpng
                      Threads::Threads m)
install(TARGETS ridl_command)
install(FILES ridl.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ridl)
