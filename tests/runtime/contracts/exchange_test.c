/* Whole folders of contracts, each between two processes. The provider reads it from the files,
 * and the consumer from the provider. */
#include "tests/runtime/contracts/dynamic.h"
#include "tests/runtime/contracts/exchange.h"
#include "tests/support/shell.h"

#include <unistd.h>

RUNTIME_SUITE(exchange);

TransportTest(exchange, every_contract_of_the_catalog)
{
    size_t count = exchange_all(TEST_SOURCE_DIR "/ridlc/catalog");
    const char *files =
        assert_shell(0, "find '" TEST_SOURCE_DIR "/ridlc/catalog' -name '*.ridl' | wc -l");
    assert_equal(count, strtol(files, NULL, 10));
}

Test(exchange, every_contract_of_the_corpus_that_compiles)
{
    const char *corpus = getenv("RIDL_CORPUS");
    if (!corpus || !*corpus)
        cr_skip_test("there is no corpus: RIDL_CORPUS is not set");
    assert_equal(chdir(test_domain_folder()), 0);
    assert_equal(symlink(corpus, "corpus"), 0);
    setenv("RIDL_PATH", "corpus/ridl:corpus/types", 1);
    assert_equal(exchange_all("corpus/ridl/"), 42); /* in 38 files */
}

Test(exchange, every_shape_of_contract_and_the_odd_types_of_ros)
{
    if (access(INTERFACE_FILES, F_OK) != 0)
        cr_skip_test("ros2-test-interface-files is not installed");
    setenv("RIDL_PATH", TEST_SOURCE_DIR "/tests/runtime/contracts:" INTERFACE_FILES, 1);
    assert_equal(exchange_all(TEST_SOURCE_DIR "/tests/runtime/contracts"), 11);
}
