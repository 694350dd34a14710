# These link only with clang and RIDL_SANITIZE=address,undefined,fuzzer-no-link: see tools/dev fuzz.
pkg_check_modules(libfyaml REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
add_custom_target(fuzzers)
add_dependencies(fuzzers ridlc) # it writes seeds

# It takes the objects of the target `OF`, but for the `WITHOUT` pattern, to reach what that hides.
function(ridl_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "OF;WITHOUT" "SOURCES")
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.c ${fuzzer_SOURCES}
                 "$<FILTER:$<TARGET_OBJECTS:${fuzzer_OF}>,EXCLUDE,/(${fuzzer_WITHOUT})[.]c>")
  target_link_libraries(fuzz-${name} PRIVATE fuzz_support
                        $<TARGET_PROPERTY:${fuzzer_OF},LINK_LIBRARIES>)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endfunction()

add_library(fuzz_support STATIC EXCLUDE_FROM_ALL fuzz.c descriptors.c)
target_link_libraries(fuzz_support PUBLIC ridl_schema)
target_compile_definitions(fuzz_support PUBLIC CATALOG="${PROJECT_SOURCE_DIR}/ridlc/catalog")

ridl_add_fuzzer(contract OF ridlc WITHOUT main)
ridl_add_fuzzer(definition OF ridlc WITHOUT main)
ridl_add_fuzzer(broker OF ridld WITHOUT main|services)
ridl_add_fuzzer(link OF ridl)
ridl_add_fuzzer(cdr OF ridl)
ridl_add_fuzzer(bag OF ridl_bag)
ridl_add_fuzzer(frames OF ridl)
ridl_add_fuzzer(text OF ridl SOURCES $<TARGET_OBJECTS:ridl_text>)
target_link_libraries(fuzz-text PRIVATE $<FILTER:$<TARGET_PROPERTY:ridl_text,LINK_LIBRARIES>,EXCLUDE,^ridl::>)
ridl_add_fuzzer(payload OF ridl)
target_compile_definitions(fuzz-payload PRIVATE
                           TRIAL_TYPES="${PROJECT_SOURCE_DIR}/tests/runtime/message/contracts")
