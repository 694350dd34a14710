# A small install with a multiarch library folder, for spawn_find.
set(prefix ${PROJECT_BINARY_DIR}/tests/prefix)
add_library(finder MODULE os/finder.c)
target_link_libraries(finder PRIVATE ridl_os)
set_target_properties(finder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${prefix}/lib/multiarch)
file(GENERATE OUTPUT ${prefix}/bin/neighbour CONTENT ""
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE WORLD_READ WORLD_EXECUTE)

ridl_add_suite(os SOURCES os/error_test.c os/fd_test.c os/spawn_test.c io/loop_test.c region_test.c
               LIBRARIES test_support ridl_transport ridl_uring DEPENDS finder ridl-keeper)
ridl_add_suite(keeper SOURCES iceoryx/host.c iceoryx/regions_test.c iceoryx/faults_test.c
               LIBRARIES test_support ridl_transport DEPENDS ridl-keeper)

add_subdirectory(ring)
add_subdirectory(socket)
add_subdirectory(iceoryx_ports)
