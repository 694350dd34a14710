pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
add_library(ridl_protocol STATIC protocol/connection.c protocol/domain.c protocol/facts.c
            protocol/message.c)
target_include_directories(ridl_protocol PUBLIC include)
target_link_libraries(ridl_protocol PUBLIC ridl_os ridl_schema PRIVATE PkgConfig::nettle)

add_library(ridl SHARED
            message/build.c message/copy.c message/defaults.c message/frames.c message/loan.c
            message/parts.c message/reflect.c message/verify.c
            node/allowance.c node/clock.c node/gauge.c node/mirror.c node/report.c
            node/control.c node/description.c node/endpoint.c node/link.c
            node/node.c node/outlet.c
            node/peers.c node/registration.c node/rhythm.c
            node/session.c node/sources.c node/wait.c
            loop/handlers.c loop/spin.c loop/timer.c
            stream/publisher.c stream/subscriber.c
            call/answers.c call/client.c call/intake.c call/replies.c call/server.c call/updates.c
            call/verify.c
            binding/binding.c
            cdr/decode.c cdr/encode.c cdr/plan.c
            discovery/contracts.c discovery/definitions.c discovery/loaded.c discovery/inspect.c discovery/survey.c discovery/watcher.c)
add_library(ridl::ridl ALIAS ridl)
target_include_directories(ridl PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/transport/include>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ridlc/schema/include>)
target_link_libraries(ridl PRIVATE ridl_protocol ridl_transport)
# nodelete: its fork handlers and its control thread must outlive a dlclose.
target_link_options(ridl PRIVATE LINKER:-z,nodelete)
target_link_options(ridl PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# A sample's path runs through many small files.
include(CheckIPOSupported)
check_ipo_supported(RESULT ipo_works)
if(ipo_works AND NOT RIDL_SANITIZE)
  set_target_properties(ridl PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
target_compile_options(ridl PRIVATE -fno-plt -fno-semantic-interposition)
set_target_properties(ridl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(ridld broker/clients.c broker/clock.c broker/listener.c broker/main.c broker/matching.c
               broker/registry.c broker/services.c broker/surveys.c broker/watches.c)
target_link_libraries(ridld PRIVATE ridl_protocol ridl_uring)
# A program that uses the library starts these.
add_dependencies(ridl ridld ridl-keeper)

set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_prefix ${pc_folder} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_to_include ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(ridl.pc.in ridl.pc @ONLY)
install(TARGETS ridl EXPORT ridl INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ridld)
install(DIRECTORY include/ridl TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ridl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT ridl NAMESPACE ridl:: FILE ridl-targets.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ridl)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(ridl-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ridl-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/ridl-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ridl)
