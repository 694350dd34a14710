#include "tests/runtime/contracts/exchange.h"

#include "tests/runtime/contracts/dynamic.h"
#include "tests/runtime/contracts/random.h"
#include "tests/support/shell.h"

#define RECIPE(role) ((struct recipe){ridl_contract_of(end), RIDL_ROLE_##role, seed})

static void publish(void *end, struct recipe recipe)
{
    void *message;
    assert_ok(ridl_loan(end, random_room(recipe), &message));
    random_fill(recipe, message);
    assert_ok(ridl_publish(end, message));
}

static void take(void *end, struct recipe recipe)
{
    const void *message;
    assert_ok(ridl_take(end, PATIENCE, &message));
    random_check(recipe, message);
    assert_ok(ridl_release(end, message));
}

static void serve(void *end, unsigned seed)
{
    const ridl_contract *contract = ridl_contract_of(end);
    ridl_call call;
    const void *request;
    void *progress, *result = NULL;
    assert_ok(ridl_take_request(end, PATIENCE, &call, &request));
    random_check(RECIPE(INPUT), request);
    if (contract->kind == RIDL_COMMAND)
        assert_ok(ridl_accept(end, call));
    if (contract->types[RIDL_ROLE_OUTPUT]) {
        assert_ok(ridl_loan_progress(end, call, random_room(RECIPE(OUTPUT)), &progress));
        random_fill(RECIPE(OUTPUT), progress);
        assert_ok(ridl_send_progress(end, call, progress));
    }
    if (contract->types[RIDL_ROLE_RESULT]) {
        assert_ok(ridl_loan_result(end, call, random_room(RECIPE(RESULT)), &result));
        random_fill(RECIPE(RESULT), result);
    }
    assert_ok(ridl_finish(end, call, RIDL_OK, result));
}

static void await_update(void *end, ridl_stage stage, struct recipe recipe)
{
    ridl_update update;
    assert_ok(ridl_next_update(end, RIDL_ANY_CALL, PATIENCE, &update));
    assert_equal(update.stage, stage);
    assert_equal(update.outcome, RIDL_OK);
    if (stage != RIDL_ACCEPTED)
        random_check(recipe, update.message);
    assert_ok(ridl_release_reply(end, update.message));
}

static void call(void *end, unsigned seed)
{
    const ridl_contract *contract = ridl_contract_of(end);
    void *request = NULL;
    if (contract->types[RIDL_ROLE_INPUT]) {
        assert_ok(ridl_loan_request(end, random_room(RECIPE(INPUT)), &request));
        random_fill(RECIPE(INPUT), request);
    }
    assert_ok(ridl_send_request(end, request, PATIENCE, RIDL_FOREVER, NULL));
    if (contract->kind == RIDL_COMMAND)
        await_update(end, RIDL_ACCEPTED, RECIPE(RESULT));
    if (contract->types[RIDL_ROLE_OUTPUT])
        await_update(end, RIDL_PROGRESS, RECIPE(OUTPUT));
    await_update(end, RIDL_DONE, RECIPE(RESULT));
}

static void play(void *end, bool provides)
{
    ridl_kind kind = ridl_contract_of(end)->kind;
    if (provides && kind == RIDL_OUTPUT_STREAM)
        assert_eventually(ridl_reader_count(end) > 0);
    else if (!provides && kind != RIDL_OUTPUT_STREAM)
        assert_ok(ridl_wait_for_peers(end, 1, PATIENCE));
    for (unsigned seed = 1; seed <= EXCHANGE_ROUNDS; seed++) {
        if (kind == RIDL_OUTPUT_STREAM)
            (provides ? publish : take)(end, RECIPE(OUTPUT));
        else if (kind == RIDL_INPUT_STREAM)
            (provides ? take : publish)(end, RECIPE(INPUT));
        else
            (provides ? serve : call)(end, seed);
    }
}

static void provide_each(void *ids)
{
    for (char *rest = ids, *id; *(id = strsep(&rest, "\n"));) {
        ridl_node *node = open_node("provider");
        const ridl_contract *contract = load_contract(NULL, id, NULL);
        const ridl_annotation *required = ridl_find_annotation(contract, "requires_interface");
        if (required)
            open_end(node, load_contract(NULL, required->value, NULL), NULL);
        void *end = open_end(node, contract, NULL);
        parent_tell(0);
        play(end, true);
        parent_hear();
        close_node(node);
    }
}

size_t exchange_all(const char *folder)
{
    char *ids = strdup(assert_shell(
        0,
        "cd \"$RIDL_DIR\" && find '%s' -name '*.ridl' | sort | while read -r file; do "
        "rm -rf out; '" RIDLC "' --lenient -o out \"$file\" 2>/dev/null || continue; "
        "find out -path 'out/*/*.h' -printf '%%P\\n' | grep -vE '/(msg|srv|action)/' | "
        "sed 's/.h$//'; done",
        folder));
    ridl_node *node = open_node("consumer");
    struct child provider = child_start(provide_each, ids);
    unsetenv("RIDL_PATH");
    size_t count = 0;
    for (char *rest = ids, *id; *(id = strsep(&rest, "\n")); count++) {
        child_hear(provider);
        const ridl_contract *contract;
        assert_ok(ridl_contract_load(node, id, "provider", &contract));
        void *end = open_end(node, contract, "provider");
        play(end, false);
        ridl_close(end);
        ridl_contract_free(contract);
        child_tell(provider, 0);
    }
    assert_equal(child_wait(provider), 0);
    free(ids);
    return count;
}
