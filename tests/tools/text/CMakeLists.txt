ridl_add_suite(text SOURCES decimal_test.c text_test.c LIBRARIES tool_fixture ridl_text)
