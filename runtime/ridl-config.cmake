include("${CMAKE_CURRENT_LIST_DIR}/ridl-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ridl-contracts.cmake")
