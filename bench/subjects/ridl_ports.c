/* ridl's iceoryx-ports transport, on a RouDi like the one that plain iceoryx gets. */
#include "bench/subjects/ridl_common.h"
#include "bench/subjects/roudi.h"

#include <iceoryx_binding_c/log.h>

enum {
    CHUNK_ROOM = 2048, /* for a message's fields, and the room that every loan has */
    SPARE_CHUNKS = 4,  /* as plain iceoryx's, and the loan that is begun early */
    SPARE_CALL_CHUNKS = 32
};

static size_t message_size(const struct stream *stream)
{
    return stream->bytes + CHUNK_ROOM;
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    prepare_ridl(subject, streams, count, folder);
    uint32_t spare = SPARE_CHUNKS;
    for (size_t i = 0; i < count; i++)
        if (is_call(streams[i].kind))
            spare = SPARE_CALL_CHUNKS;
    iox_set_loglevel(Iceoryx_LogLevel_Error); /* ridl leaves it to a program that links iceoryx */
    roudi_start(streams, count, message_size, spare, folder);
}

const struct subject ridl_ports_subject = RIDL_SUBJECT("iceoryx-ports", prepare);
