/* The input is a payload of a type that has every kind of step. Checking it, decoding it to the
 * heap and decoding it into a loan of the room that was named must all agree. */
#include "runtime/message/message.h"
#include "runtime/message/verify.h"
#include "tests/fuzz/fuzz.h"

#include <ridl/cdr.h>
#include <ridl/definition.h>

#include <stdlib.h>

#define RULE "================================================================================\n"

static const char definition[] =
    "bool flag\nstring<=5 text\nwstring wide\nfloat64[] numbers\n"
    "bool[<=3] flags\nNothing[] nothings\nItem[] items\nItem[2] pair\n" RULE "MSG: p/Nothing\n" RULE
    "MSG: p/Item\nint16 small\nstring[] texts\nint64 large\n";

static struct message_mould mould;
static ridl_codec *codec;
static ridl_heap_message heap;

static void *encode(const void *message, size_t *size)
{
    const struct message_prefix *prefix = message_prefix(message);
    require(message_verify(mould.type, prefix, sizeof *prefix + prefix->size) == RIDL_OK);
    require(ridl_cdr_size(codec, message, size) == RIDL_OK);
    void *payload = malloc(*size);
    require(ridl_cdr_encode(codec, message, payload, *size, size) == RIDL_OK);
    return payload;
}

static void require_encodes_as(const void *message, const void *payload, size_t size)
{
    size_t again_size;
    void *again = encode(message, &again_size);
    require(again_size == size && memcmp(again, payload, size) == 0);
    free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!codec) {
        const ridl_type *type;
        require(ridl_type_parse("p/T", definition, strlen(definition), &type) == RIDL_OK);
        require(ridl_codec_open(type, &codec) == RIDL_OK);
        require(mould_open(&mould, type, MESSAGE_BULK_ALIGNMENT, 0) == RIDL_OK);
        mould.overhead -= MESSAGE_FREE_ROOM; /* which would hide a room that is too small */
    }
    size_t room = 0, sealed, written;
    ridl_status status = ridl_cdr_room(codec, data, size, &room);
    require(room <= 32 * size);
    require(ridl_cdr_decode_heap(codec, data, size, &heap) == status);
    void *memory = malloc(mould_loan_size(&mould, room)),
         *loan = message_begin(&mould, memory, room);
    require((ridl_cdr_decode(codec, data, size, loan) == RIDL_OK) == (status == RIDL_OK));
    require((message_seal(loan, &sealed) == RIDL_OK) == (status == RIDL_OK));
    if (status == RIDL_OK) {
        void *payload = encode(loan, &written);
        require_encodes_as(heap.message, payload, written);
        require(ridl_cdr_decode_heap(codec, payload, written, &heap) == RIDL_OK);
        require_encodes_as(heap.message, payload, written);
        free(payload);
    }
    free(memory);
    return 0;
}
