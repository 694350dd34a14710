pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

ridl_add_suite(examples SOURCES program.c demo_test.c consumer_test.c frames_test.c
               LIBRARIES demo-support test_support PkgConfig::libpng PkgConfig::zlib
               DEPENDS demo-camera demo-pose demo-consumer)
