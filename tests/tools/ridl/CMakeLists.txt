pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)

ridl_add_suite(cli SOURCES calls_test.c describe_test.c streams_test.c usage_test.c
               LIBRARIES tool_fixture PkgConfig::jansson PkgConfig::libpng m)
ridl_add_suite(survey SOURCES survey_test.c LIBRARIES tool_fixture)
