pkg_check_modules(bag_libraries REQUIRED IMPORTED_TARGET GLOBAL
                  libdeflate liblz4 liburing libzstd sqlite3 yaml-0.1)
add_library(ridl_bag STATIC
            bytes.c channels.c compression.c disk.c error.c
            folder.c mcap_read.c mcap_survey.c reader.c sqlite.c storage.c
            mcap_write.c metadata.c series.c writer.c
            calls.c recorder.c topics.c)
target_link_libraries(ridl_bag PUBLIC ridl::ridl
                      PRIVATE PkgConfig::bag_libraries ${UNISTRING_LIBRARY} Threads::Threads)
