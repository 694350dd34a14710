# The lanes are part of the library, and reach iceoryx only through the module's table.
target_sources(ridl_transport PRIVATE census.c copies.c port.c reader.c session.c writer.c)
target_include_directories(ridl_transport SYSTEM PRIVATE ${ICEORYX_BINDING_C_INCLUDE_DIR})

add_library(ridl_iceoryx_ports MODULE binding.c)
set_target_properties(ridl_iceoryx_ports PROPERTIES PREFIX "" OUTPUT_NAME iceoryx-ports
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ridl)
# A forked child loads it apart from the program, and so from a sanitizer's runtime.
target_compile_options(ridl_iceoryx_ports PRIVATE -fno-sanitize=all)
target_link_options(ridl_iceoryx_ports PRIVATE -fno-sanitize=all)
install(TARGETS ridl_iceoryx_ports DESTINATION ${CMAKE_INSTALL_LIBDIR}/ridl)

add_executable(ridl-roudi-probe probe.c)
install(TARGETS ridl-roudi-probe)

foreach(target ridl_iceoryx_ports ridl-roudi-probe)
  target_include_directories(${target} SYSTEM PRIVATE ${ICEORYX_BINDING_C_INCLUDE_DIR})
  target_include_directories(${target} PRIVATE ../include)
  target_link_libraries(${target} PRIVATE ${ICEORYX_BINDING_C_LIBRARY})
  add_dependencies(ridl_transport ${target})
endforeach()
