target_sources(ridl_transport PRIVATE batch.c inbox.c pump.c receiver.c sender.c)
target_link_libraries(ridl_transport PRIVATE PkgConfig::liburing)
