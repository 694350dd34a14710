ridl_add_suite(bag SOURCES bags.c damage_test.c peers_test.c reader_test.c record_test.c
               writer_test.c LIBRARIES ridl_bag tool_fixture)
ridl_add_contracts(test-bag robonix/hal/localization/pose robonix/prm/camera/intrinsics)
target_compile_definitions(test-bag PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
# bags.c stands between the writer and the disk, to stall it.
target_link_options(test-bag PRIVATE LINKER:--wrap=disk_write)
