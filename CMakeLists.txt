cmake_minimum_required(VERSION 3.22)
project(ridl VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Zero-copy shared-memory transport for robots")

option(RIDL_BUILD_TESTS "Build the test suites" ${PROJECT_IS_TOP_LEVEL})
option(RIDL_BUILD_BENCH "Build ridl-bench" ${PROJECT_IS_TOP_LEVEL})
option(RIDL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(RIDL_WERROR "Treat warnings as errors" OFF)
set(RIDL_PYTHON "" CACHE FILEPATH "A Python with NumPy 2, to build the package for")
set(RIDL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE RIDL_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wcast-qual -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    $<$<BOOL:${RIDL_WERROR}>:-Werror>)
add_compile_options($<$<CONFIG:>:-O2>) # inside a project that has chosen no build type
if(RIDL_SANITIZE)
  add_compile_options(-fsanitize=${RIDL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-tsan>) # it cannot follow the ring's fences
  add_link_options(-fsanitize=${RIDL_SANITIZE})
endif()

# In dependency order.
add_subdirectory(transport)

add_subdirectory(ridlc)

add_subdirectory(runtime)

add_subdirectory(tools)

if(RIDL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(RIDL_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(RIDL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
