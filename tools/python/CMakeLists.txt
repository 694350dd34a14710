# For pip, or with RIDL_PYTHON for that interpreter: then PYTHONPATH=build/python finds the package.
if(NOT SKBUILD)
  set(Python_EXECUTABLE ${RIDL_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

set(package ${PROJECT_BINARY_DIR}/python/ridl)
list(APPEND sources arrays.c assign.c bag.c calls.c endpoint.c fork.c images.c loans.c message.c module.c
     node.c options.c sample.c streams.c types.c variables.c)
list(TRANSFORM sources PREPEND extension/)
Python_add_library(ridl_python MODULE WITH_SOABI ${sources})
set_target_properties(ridl_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH "$ORIGIN/lib")
target_link_libraries(ridl_python PRIVATE ridl ridl_bag Python::NumPy m)
get_target_property(is_whole_program ridl INTERPROCEDURAL_OPTIMIZATION)
set_target_properties(ridl_python PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${is_whole_program})
# NumPy's functions are a table of void pointers.
target_compile_options(ridl_python PRIVATE -Wno-pedantic -fno-plt)

set(contracts ${PROJECT_BINARY_DIR}/python/ridl_contracts)
file(GLOB_RECURSE catalog ${PROJECT_SOURCE_DIR}/ridlc/catalog/*)
add_custom_command(OUTPUT ${contracts}/__init__.pyi
                   COMMAND ridlc --pyi -o ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/ridlc/catalog
                   COMMAND ${CMAKE_COMMAND} -E copy ridl_contracts.pyi ${contracts}/__init__.pyi
                   DEPENDS ridlc ${catalog} VERBATIM)
add_custom_target(python ALL DEPENDS ridl_python ${contracts}/__init__.pyi)

if(SKBUILD)
  install(TARGETS ridl_python DESTINATION ridl)
  install(FILES ${contracts}/__init__.pyi DESTINATION ridl_contracts)
else()
  file(MAKE_DIRECTORY ${package} ${contracts})
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ridl*/*.py* ridl*/py.typed)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/python/${file} SYMBOLIC)
  endforeach()
endif()
