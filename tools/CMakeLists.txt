add_subdirectory(text)
add_subdirectory(bag)
add_subdirectory(ridl)
