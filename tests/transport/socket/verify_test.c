#include "runtime/call/envelope.h"
#include "runtime/message/builder.h"
#include "runtime/message/verify.h"
#include "tests/support/checks.h"

enum {
    TAG = 77
};

struct body {
    struct handle name, numbers, flags, more_flags;
    uint8_t flag, padding[7];
    char text[8];
    uint32_t items[2];
    uint8_t bools[64];
};

/* Its members from `name` to `flag`. */
static const ridl_field fields[] = {
    {.name = "name", .item = RIDL_ITEM_STRING, .item_size = 16, .string_bound = 4},
    {"numbers", RIDL_ITEM_UINT32, RIDL_SHAPE_SEQUENCE, 16, 4, .length = 2},
    {"flags", RIDL_ITEM_BOOL, RIDL_SHAPE_SEQUENCE, 32, .item_size = 1},
    {"more_flags", RIDL_ITEM_BOOL, RIDL_SHAPE_SEQUENCE, 48, .item_size = 1},
    {"flag", RIDL_ITEM_BOOL, RIDL_SHAPE_SINGLE, 64, .item_size = 1},
};
static const ridl_type type = {"Trial", "", 72, 8, RIDL_TYPE_HAS_HANDLES, 5, .fields = fields};

struct sample {
    _Alignas(16) struct message_prefix prefix;
    struct body body;
};

static const struct sample good = {
    {sizeof(struct body), 0, TAG},
    {.name = {72, 3, TAG}, .numbers = {80, 2, TAG}, .flags = {88, 64, TAG}, .text = "abc"}};

static ridl_status verify(const struct sample *sample)
{
    return message_verify(&type, sample, sizeof sample->prefix + sizeof sample->body);
}

#define assert_refused(change, words)                                                              \
    do {                                                                                           \
        struct sample bad = good;                                                                  \
        bad.change;                                                                                \
        assert_status(verify(&bad), RIDL_INVALID, words);                                          \
    } while (0)

Test(verify, each_fault_of_a_message_is_named)
{
    assert_ok(verify(&good));
    assert_status(message_verify(&type, &good, 8), RIDL_INVALID, "size");
    assert_refused(prefix.size++, "size");
    assert_refused(prefix.capacity = 1, "on loan");
    assert_refused(body.name.tag++, "'name' belongs to another message");
    assert_refused(body.name.count = 5, "'name' is longer than its bound");
    assert_refused(body.name.count = 2, "'name' does not end in a zero");
    assert_refused(body.numbers.count = 3, "'numbers' is longer than its bound");
    assert_refused(body.numbers.offset = 82, "'numbers' is misaligned");
    assert_refused(body.numbers.offset = 8, "'numbers' lies outside");
    assert_refused(body.numbers.offset = UINT32_MAX - 3, "'numbers' lies outside");
    assert_refused(body.flags.count = 65, "'flags' lies outside");
    assert_refused(body.flags.count = UINT32_MAX, "'flags' lies outside");
    assert_refused(body.bools[63] = 2, "'flags' is neither true nor false");
    assert_refused(body.flag = 2, "'flag' is neither true nor false");
    assert_refused(body.more_flags = good.body.flags, "'more_flags' overlaps");
}

static void assert_bad_reply(struct reply_envelope envelope, size_t size, const char *words)
{
    struct {
        _Alignas(16) struct reply_envelope envelope;
        char reason[REASON_SIZE];
    } reply = {.envelope = envelope};
    memset(reply.reason, 'x', sizeof reply.reason);
    assert_status(envelope_verify(&type, RIDL_ROLE_RESULT, &reply, size), RIDL_INVALID, words);
}

Test(verify, each_fault_of_an_envelope_is_named)
{
    const size_t whole = sizeof(struct reply_envelope) + REASON_SIZE;
    assert_bad_reply((struct reply_envelope){.kind = ENVELOPE_ACCEPTED}, 15, "cut short");
    assert_bad_reply((struct reply_envelope){.kind = ENVELOPE_PROGRESS}, whole, "no kind");
    struct reply_envelope outcome = {.kind = ENVELOPE_OUTCOME};
    assert_bad_reply(outcome, whole, "no result");
    outcome.has_message = true;
    assert_bad_reply(outcome, whole, "malformed Trial");
    assert_bad_reply((struct reply_envelope){.kind = ENVELOPE_OUTCOME, .has_reason = true}, whole,
                     "does not end");
    struct request_envelope request = {.kind = ENVELOPE_REQUEST};
    assert_status(envelope_verify(&type, RIDL_ROLE_INPUT, &request, sizeof request), RIDL_INVALID,
                  "size");
}
