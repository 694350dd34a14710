pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

ridl_add_suite(cli SOURCES calls_test.c describe_test.c streams_test.c usage_test.c
               LIBRARIES tool_fixture PkgConfig::jansson PkgConfig::libpng m)
ridl_add_suite(survey SOURCES survey_test.c LIBRARIES tool_fixture)

ridl_add_suite(play SOURCES play_test.c LIBRARIES tool_fixture ridl_bag PkgConfig::zlib)
if(TARGET demo-consumer)
  add_dependencies(test-play demo-camera demo-pose demo-consumer)
  target_compile_definitions(test-play PRIVATE DEMO_FOLDER="$<TARGET_FILE_DIR:demo-consumer>"
                                               DEV_SCRIPT="${PROJECT_SOURCE_DIR}/tools/dev")
endif()
ridl_add_contracts(test-play robonix/prm/camera/depth_raw robonix/hal/localization/pose)
