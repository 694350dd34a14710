add_executable(ridl-bench-bags main.c codec.c reading.c recording.c stage.c)
ridl_add_contracts(ridl-bench-bags robonix/hal/localization/pose robonix/prm/camera/depth)
target_link_libraries(ridl-bench-bags PRIVATE ridl-bench-harness ridl_bag)
target_compile_definitions(ridl-bench-bags PRIVATE
                           RIDL_PROGRAM="$<TARGET_FILE:ridl_command>"
                           PYTHON="${PROJECT_SOURCE_DIR}/build/venv/bin/python"
                           ROSBAGS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/read_with_rosbags.py")
add_dependencies(ridl-bench-bags ridl_command)
