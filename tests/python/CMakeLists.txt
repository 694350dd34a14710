set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
    RIDL_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} RIDL_CORPUS=${RIDL_CORPUS})
set(pytest ${RIDL_PYTHON} -m pytest -q -p no:cacheprovider)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME python COMMAND env RIDL_TRANSPORT=auto ${pytest} ${here})
# What a transport could break runs on the others too.
add_test(NAME python-socket COMMAND env RIDL_TRANSPORT=socket ${pytest} ${here}/test_lifetime.py)
add_test(NAME python-ports
         COMMAND ${here}/beside-roudi ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} --
                 env RIDL_TRANSPORT=iceoryx-ports ${pytest} ${here}/test_lifetime.py)
set_tests_properties(python python-socket python-ports PROPERTIES
                     TIMEOUT 300 ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
