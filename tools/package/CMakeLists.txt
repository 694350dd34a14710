install(FILES ridld.service DESTINATION ${CMAKE_INSTALL_DATADIR}/systemd/user)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

find_program(HELP2MAN help2man)
if(HELP2MAN AND NOT CMAKE_CROSSCOMPILING)
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
  add_custom_command(OUTPUT ${pages}/ridl.1.gz
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-man-pages ${HELP2MAN}
                             $<TARGET_FILE_DIR:ridl_command> ${pages}
                     DEPENDS make-man-pages ridl_command ridlc ridld
                     COMMENT "Making the man pages"
                     VERBATIM)
  add_custom_target(man_pages ALL DEPENDS ${pages}/ridl.1.gz)
  install(DIRECTORY ${pages} TYPE MAN)
endif()

set(CPACK_GENERATOR DEB)
# The default component alone, which leaves the benchmark and its peers out.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
set(CPACK_PACKAGE_CONTACT "The ridl maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The library and its headers, the ridlc compiler with its catalog, the ridld
broker and the ridl command.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS iceoryx) # for iox-roudi, which is run and not linked
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, gcc, libc6-dev, make, pkgconf")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS bash-completion)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
