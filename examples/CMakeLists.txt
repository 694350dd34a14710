add_subdirectory(demo)

add_library(example-common STATIC common/arguments.c common/ctrl_c.c)
target_link_libraries(example-common PUBLIC ridl::ridl m)
add_custom_target(examples)
add_dependencies(examples demo-camera demo-pose demo-consumer)

# Builds each <folder>/<program>.c as example-<folder>-<program>.
function(add_example folder)
  cmake_parse_arguments(PARSE_ARGV 1 example "" "" "PROGRAMS;CONTRACTS")
  ridl_add_contracts(${folder}-contracts ${example_CONTRACTS})
  foreach(program IN LISTS example_PROGRAMS)
    string(REPLACE _ - name example-${folder}-${program})
    add_executable(${name} ${folder}/${program}.c)
    target_link_libraries(${name} PRIVATE ${folder}-contracts example-common)
    add_dependencies(examples ${name})
  endforeach()
endfunction()

add_example(ping PROGRAMS server client CONTRACTS robonix/system/debug/ping)
add_example(semantic_query PROGRAMS server client CONTRACTS robonix/system/map/semantic_query)
add_example(navigate PROGRAMS server client CONTRACTS robonix/prm/base/navigate)
add_example(motion_cmd PROGRAMS server client CONTRACTS robonix/hal/base/motion_cmd)
add_example(velocity PROGRAMS base sender CONTRACTS velocity/cmd_vel.ridl)
add_example(pairing PROGRAMS consumer
            CONTRACTS robonix/hal/localization/pose robonix/prm/camera/depth)
