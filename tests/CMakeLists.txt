if(CMAKE_CROSSCOMPILING)
  add_subdirectory(cross)
  return()
endif()

pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

set(RIDL_CORPUS "" CACHE PATH "Outside test data; the tests that need it are skipped without it")

# It has the packages of requirements.txt. tools/dev makes it, once for all build folders.
set(test_python ${PROJECT_SOURCE_DIR}/build/venv/bin/python)

# One Criterion program, run by CTest as `name`.
function(ridl_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(test-${name} ${suite_SOURCES})
  set_target_properties(test-${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(test-${name} PRIVATE PkgConfig::criterion ${suite_LIBRARIES})
  target_compile_definitions(test-${name} PRIVATE
                             TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             TEST_BINARY_DIR="${PROJECT_BINARY_DIR}"
                             TEST_PYTHON="${test_python}")
  if(suite_DEPENDS)
    add_dependencies(test-${name} ${suite_DEPENDS})
  endif()
  add_test(NAME ${name} COMMAND test-${name} --verbose=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "RIDL_CORPUS=${RIDL_CORPUS}"
                       # A leak is reported after Criterion has counted the test as passed.
                       FAIL_REGULAR_EXPRESSION "ERROR: [A-Za-z]+Sanitizer|runtime error:")
endfunction()

add_subdirectory(support)

add_subdirectory(transport)

add_subdirectory(ridlc)

add_subdirectory(runtime)

add_subdirectory(tools)

add_subdirectory(bridge)

add_subdirectory(chaos)

add_subdirectory(fuzz)

# Only so that clang-tidy knows how it is compiled.
add_library(cross_runner OBJECT EXCLUDE_FROM_ALL cross/runner.c)

if(RIDL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(RIDL_PYTHON AND RIDL_BUILD_EXAMPLES)
  add_subdirectory(python)
endif()

if(RIDL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
