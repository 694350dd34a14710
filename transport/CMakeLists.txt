add_library(ridl_os STATIC
            os/biased_lock.c os/error.c os/fd.c os/find.c os/packet.c os/quick_clock.c os/spawn.c
            io/loop.c io/epoll.c)
target_include_directories(ridl_os PUBLIC include)
target_link_libraries(ridl_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(ridl_os PRIVATE RIDL_LIB_TO_BIN="${lib_to_bin}")
install(DIRECTORY include/ridl TYPE INCLUDE)

# Apart from ridl_os, so that only its users depend on liburing.
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET liburing>=2.3)
add_library(ridl_uring STATIC io/uring.c)
target_link_libraries(ridl_uring PUBLIC ridl_os PRIVATE PkgConfig::liburing)

add_library(ridl_transport STATIC
            region.c transports.c shm/source.c iceoryx/source.c
            ring/growth.c ring/mapping.c ring/memory.c ring/reader.c ring/reclaim.c ring/seats.c
            ring/slabs.c ring/tap.c ring/writer.c)
target_link_libraries(ridl_transport PUBLIC ridl_os)

add_subdirectory(iceoryx)
add_subdirectory(iceoryx_ports)
add_subdirectory(socket)
