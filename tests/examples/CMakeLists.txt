pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

ridl_add_suite(examples-demo SOURCES program.c demo_test.c consumer_test.c frames_test.c
               LIBRARIES demo-support test_support PkgConfig::libpng PkgConfig::zlib
               DEPENDS demo-camera demo-pose demo-consumer)

ridl_add_suite(examples SOURCES program.c calls_test.c streams_test.c usage_test.c
               LIBRARIES navigate-contracts pairing-contracts velocity-contracts test_support
               DEPENDS examples)
