add_subdirectory(ridl)
