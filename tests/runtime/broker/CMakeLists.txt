ridl_add_suite(broker SOURCES by_hand.c command_test.c lifetime_test.c trust_test.c
               LIBRARIES runtime_fixture)
