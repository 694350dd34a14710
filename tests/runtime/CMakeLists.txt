pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

add_library(runtime_fixture STATIC fixture.c frames.c)
ridl_add_contracts(runtime_fixture robonix/prm/camera/depth robonix/hal/localization/pose)
target_link_libraries(runtime_fixture PUBLIC test_support PRIVATE PkgConfig::zlib)

add_subdirectory(stream)
add_subdirectory(input)
add_subdirectory(call)
add_subdirectory(threads)
add_subdirectory(message)
add_subdirectory(node)
add_subdirectory(broker)
add_subdirectory(install)
