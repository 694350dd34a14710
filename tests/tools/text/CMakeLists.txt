ridl_add_suite(text SOURCES text_test.c LIBRARIES tool_fixture ridl_text)
