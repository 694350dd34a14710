pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)

# The target `ridl` is the library.
add_executable(ridl_command
               address.c arguments.c complete.c console.c input.c main.c printer.c
               call.c describe.c echo.c follow.c hz.c picture.c pub.c request.c send.c
               doctor.c doctor_host.c doctor_links.c figures.c list.c survey.c top.c top_screen.c
               bag.c bag_cat.c bag_info.c bag_recover.c record.c
               play.c play/cast.c play/controls.c play/timeline.c play/tracks.c
               )
set_target_properties(ridl_command PROPERTIES OUTPUT_NAME ridl)
target_link_libraries(ridl_command PRIVATE ridl_bag ridl_text PkgConfig::libpng Threads::Threads m)
install(TARGETS ridl_command)
install(FILES ridl.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ridl)
