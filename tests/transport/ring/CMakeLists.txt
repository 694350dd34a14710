ridl_add_suite(ring SOURCES ring_test.c LIBRARIES test_support ridl_transport)
