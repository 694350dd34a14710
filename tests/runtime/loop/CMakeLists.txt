ridl_add_suite(loop
               SOURCES cast.c callbacks_test.c closing_test.c keeping_test.c peers_test.c
                       relay_test.c sleeping_test.c stopping_test.c
               LIBRARIES dynamic_fixture)
ridl_add_contracts(test-loop robonix/system/debug/ping robonix/prm/debug/alerts
                   robonix/prm/base/navigate)
