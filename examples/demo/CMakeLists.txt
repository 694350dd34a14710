pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

ridl_add_contracts(demo-contracts
                   robonix/hal/localization/pose
                   robonix/prm/camera/depth
                   robonix/prm/camera/depth_raw)

add_library(demo-support STATIC
            support/frames.c support/latency.c support/options.c support/pace.c support/pixels.c
            support/scene.c support/tally.c)
target_link_libraries(demo-support PUBLIC demo-contracts m
                      PRIVATE PkgConfig::libpng PkgConfig::zlib)

foreach(program camera pose consumer)
  add_executable(demo-${program} ${program}.c)
  target_link_libraries(demo-${program} PRIVATE demo-support Threads::Threads)
endforeach()
