# Criterion starts each test by exec, which leaves the emulator, so runner.c takes its place.
pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)
add_executable(test-ring runner.c ../support/checks.c ../support/child.c
               ../transport/ring/ring_test.c)
target_include_directories(test-ring PRIVATE .)
target_link_libraries(test-ring PRIVATE ridl_transport PkgConfig::libseccomp)
add_test(NAME ring COMMAND test-ring)
set_tests_properties(ring PROPERTIES TIMEOUT 300)
