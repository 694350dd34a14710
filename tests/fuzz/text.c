/* The input is YAML or JSON. A message that is read fits the room that was named, passes the
 * verifier, and reads back the same from its own JSON and YAML. */
#include "runtime/message/message.h"
#include "runtime/message/verify.h"
#include "tests/fuzz/fuzz.h"
#include "tools/text/reader.h"

#include <ridl/definition.h>

#include <stdlib.h>

#define RULE "================================================================================\n"

static const char definition[] =
    "std_msgs/Header header\nbool flag\nstring<=5 text\nwstring wide\nfloat64[] reals\n"
    "uint8[<=4] bytes\nItem[] items\nItem[2] pair\n" RULE
    "MSG: p/Item\nint16 small\nstring[] texts\nuint64 large\nfloat32 narrow\n" RULE
    "MSG: std_msgs/Header\nbuiltin_interfaces/Time stamp\nstring frame_id\n" RULE
    "MSG: builtin_interfaces/Time\nint32 sec\nuint32 nanosec\n";

static struct message_mould mould;

/* Appends each message as a line of JSON, and as a YAML document. False if one is refused. */
static bool convert(const void *source, size_t size, struct text *json, struct text *yaml)
{
    FILE *stream = fmemopen(NULL, size + 1, "w+");
    require(fwrite(source ? source : "", 1, size, stream) == size);
    rewind(stream);
    struct text_reader *reader = text_reader_open(stream, mould.type);
    for (size_t room, sealed; text_reader_next(reader, &room);) {
        void *memory = malloc(mould_loan_size(&mould, room)),
             *loan = message_begin(&mould, memory, room);
        require(text_reader_fill(reader, loan, 1));
        require(message_seal(loan, &sealed) == RIDL_OK);
        require(message_verify(mould.type, message_prefix(loan), sealed) == RIDL_OK);
        text_add_json(json, text_message(mould.type, loan));
        text_add(json, "\n");
        text_add_yaml(yaml, text_message(mould.type, loan), SIZE_MAX);
        text_add(yaml, "---\n");
        free(memory);
    }
    bool is_whole = !text_reader_error(reader);
    text_reader_close(reader);
    fclose(stream);
    return is_whole;
}

static void require_reads_as(const struct text *source, const struct text *json)
{
    struct text again = {0}, yaml = {0};
    require(convert(source->data, source->length, &again, &yaml));
    require(again.length == json->length);
    require(!json->length || memcmp(again.data, json->data, json->length) == 0);
    free(again.data);
    free(yaml.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!mould.type) {
        const ridl_type *type;
        require(ridl_type_parse("p/T", definition, strlen(definition), &type) == RIDL_OK);
        require(mould_open(&mould, type, MESSAGE_BULK_ALIGNMENT, 0) == RIDL_OK);
    }
    struct text json = {0}, yaml = {0};
    convert(data, size, &json, &yaml);
    require_reads_as(&json, &json);
    require_reads_as(&yaml, &json);
    free(json.data);
    free(yaml.data);
    return 0;
}
