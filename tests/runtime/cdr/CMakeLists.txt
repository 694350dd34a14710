ridl_add_suite(cdr
               SOURCES workbench.c bytes_test.c definitions_test.c types_test.c
               LIBRARIES dynamic_fixture test_cost)
ridl_add_contracts(test-cdr geometry_msgs/msg/PoseStamped sensor_msgs/msg/JointState)
