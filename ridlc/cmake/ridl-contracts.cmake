# ridl_add_contracts(<target> <file | folder | id | type>...
#                    [LENIENT] [EXCLUDE <pattern>...] [INCLUDE <folder>...])
#
# Gives <target> the generated headers and libridl. If there is no such target, it is created as a
# library to link. Relative paths start at the current source folder.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Paths become absolute, so that an editor can follow ridlc's diagnostics. Names stay as they are.
function(_ridl_append_arguments list flag)
  foreach(item IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH item NORMALIZE OUTPUT_VARIABLE path)
    if(EXISTS "${path}" AND NOT flag STREQUAL "--exclude=")
      set(item "${path}")
    endif()
    list(APPEND ${list} "${flag}${item}")
  endforeach()
  set(${list} "${${list}}" PARENT_SCOPE)
endfunction()

function(ridl_add_contracts target)
  cmake_parse_arguments(PARSE_ARGV 1 ridl "LENIENT" "" "EXCLUDE;INCLUDE")
  if(NOT ridl_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ridl_add_contracts(${target}): name a file, folder, contract or type")
  endif()

  set(arguments "")
  if(ridl_LENIENT)
    list(APPEND arguments --lenient)
  endif()
  _ridl_append_arguments(arguments "--include=" ${ridl_INCLUDE})
  _ridl_append_arguments(arguments "--exclude=" ${ridl_EXCLUDE})
  _ridl_append_arguments(arguments "" ${ridl_UNPARSED_ARGUMENTS})

  # Each call has its own step and folder.
  set(step ${target}_ridl)
  while(TARGET ${step})
    string(APPEND step _)
  endwhile()
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/${step}.headers")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${step}.d")

  # For Make, CMake adds each depfile to those that it has read before, so a file that has gone
  # would make the step run for ever.
  set(forget_old_inputs "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    set(forget_old_inputs COMMAND "${CMAKE_COMMAND}" -E rm -f
        "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${step}.dir/compiler_depend.internal")
  endif()

  # Every header includes the manifest. That is how Ninja knows, before ridlc has run, which objects
  # may need compiling.
  add_custom_command(OUTPUT "${depfile}"
                     BYPRODUCTS "${headers}/ridl_manifest.h"
                     COMMAND ridl::ridlc -o "${headers}" --depfile "${depfile}" ${arguments}
                     ${forget_old_inputs}
                     DEPENDS ridl::ridlc
                     DEPFILE "${depfile}"
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                     COMMENT "Compiling the contracts of ${target}"
                     VERBATIM)
  add_custom_target(${step} DEPENDS "${depfile}")

  if(NOT TARGET ${target})
    add_library(${target} INTERFACE)
  endif()
  add_dependencies(${target} ${step})

  # Properties, since target_link_libraries would bind the caller to its keyword form.
  get_target_property(type ${target} TYPE)
  set(scopes INTERFACE_)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    list(APPEND scopes "")
  endif()
  foreach(scope IN LISTS scopes)
    set_property(TARGET ${target} APPEND PROPERTY ${scope}INCLUDE_DIRECTORIES
                 "$<BUILD_INTERFACE:${headers}>")
    set_property(TARGET ${target} APPEND PROPERTY ${scope}LINK_LIBRARIES ridl::ridl)
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY RIDL_HEADER_DIRECTORIES "${headers}")
endfunction()

cmake_policy(POP)
