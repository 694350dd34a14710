ridl_add_contracts(runtime_test_contracts robonix/prm/camera/depth robonix/hal/localization/pose)

ridl_add_suite(stream SOURCES stream/delivery_test.c LIBRARIES runtime_test_contracts test_support)
