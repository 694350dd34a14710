#include "tools/bridge/sertype.h"

#include "tools/ridl/console.h"

#include <dds/ddsi/q_radmin.h>
#include <stdatomic.h>
#include <stdlib.h>

struct sertype {
    struct ddsi_sertype base;
    _Atomic uint64_t unread, *counter; /* to `unread`, since a parcel's type is const */
};

static const struct parcel *parcel_of(const struct ddsi_serdata *data)
{
    return (const struct parcel *)data;
}

static struct parcel *make(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                           size_t size)
{
    struct parcel *parcel = calloc(1, sizeof *parcel);
    unsigned char *bytes = malloc(size + CDR_HEADER); /* Cyclone rounds what it reads up to 4 */
    if (!parcel || !bytes) {
        free(parcel);
        free(bytes);
        return NULL;
    }
    memset(bytes + size, 0, CDR_HEADER);
    *parcel = (struct parcel){.bytes = bytes,
                              .size = size,
                              .capacity = size,
                              .at = CDR_HEADER,
                              .is_unread = kind == SDK_DATA};
    ddsi_serdata_init(&parcel->serdata, type, kind);
    return parcel;
}

static struct ddsi_serdata *from_fragments(const struct ddsi_sertype *type,
                                           enum ddsi_serdata_kind kind,
                                           const struct nn_rdata *fragment, size_t size)
{
    struct parcel *parcel = make(type, kind, size);
    if (!parcel)
        return NULL;
    size_t done = 0;
    /* Fragments may overlap. */
    for (; fragment && fragment->min <= done; fragment = fragment->nextfrag) {
        size_t end = fragment->maxp1 < size ? fragment->maxp1 : size;
        if (end <= done)
            continue;
        const unsigned char *bytes =
            NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment));
        memcpy(parcel->bytes + done, bytes + (done - fragment->min), end - done);
        done = end;
    }
    parcel->size = done;
    return &parcel->serdata;
}

static struct ddsi_serdata *from_pieces(const struct ddsi_sertype *type,
                                        enum ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                                        const ddsrt_iovec_t *pieces, size_t size)
{
    struct parcel *parcel = make(type, kind, size);
    if (!parcel)
        return NULL;
    parcel->size = 0;
    for (size_t i = 0; i < count; i++)
        put_bytes(parcel, pieces[i].iov_base, pieces[i].iov_len);
    return &parcel->serdata;
}

static struct ddsi_serdata *blank_key(const struct ddsi_sertype *type)
{
    struct parcel *parcel = parcel_new();
    ddsi_serdata_init(&parcel->serdata, type, SDK_KEY);
    return &parcel->serdata;
}

static struct ddsi_serdata *from_keyhash(const struct ddsi_sertype *type,
                                         const struct ddsi_keyhash *keyhash)
{
    (void)keyhash;
    return blank_key(type);
}

static struct ddsi_serdata *from_sample(const struct ddsi_sertype *type,
                                        enum ddsi_serdata_kind kind, const void *sample)
{
    (void)sample;
    return kind == SDK_KEY ? blank_key(type) : NULL;
}

static struct ddsi_serdata *to_untyped(const struct ddsi_serdata *data)
{
    struct ddsi_serdata *key = blank_key(data->type);
    key->type = NULL;
    return key;
}

static bool have_same_key(const struct ddsi_serdata *a, const struct ddsi_serdata *b)
{
    (void)a, (void)b;
    return true;
}

static uint32_t size_of(const struct ddsi_serdata *data)
{
    return (uint32_t)parcel_of(data)->size;
}

static void copy_out(const struct ddsi_serdata *data, size_t offset, size_t size, void *buffer)
{
    memcpy(buffer, parcel_of(data)->bytes + offset, size);
}

static struct ddsi_serdata *lend(const struct ddsi_serdata *data, size_t offset, size_t size,
                                 ddsrt_iovec_t *piece)
{
    *piece = (ddsrt_iovec_t){.iov_base = parcel_of(data)->bytes + offset, .iov_len = size};
    return ddsi_serdata_ref(data);
}

static void take_back(struct ddsi_serdata *data, const ddsrt_iovec_t *piece)
{
    (void)piece;
    ddsi_serdata_unref(data);
}

static void free_data(struct ddsi_serdata *data)
{
    if (parcel_of(data)->is_unread)
        ++*((const struct sertype *)data->type)->counter;
    parcel_free((struct parcel *)data);
}

static size_t print(const struct ddsi_sertype *type, const struct ddsi_serdata *data, char *text,
                    size_t size)
{
    (void)type;
    return (size_t)snprintf(text, size, "%u bytes", size_of(data));
}

static void get_keyhash(const struct ddsi_serdata *data, struct ddsi_keyhash *hash, bool as_md5)
{
    (void)data, (void)as_md5;
    memset(hash, 0, sizeof *hash);
}

/* What only dds_read and dds_take need is left out: parcels are taken with dds_takecdr. */
static const struct ddsi_serdata_ops data_ops = {
    .eqkey = have_same_key,
    .get_size = size_of,
    .from_ser = from_fragments,
    .from_ser_iov = from_pieces,
    .from_keyhash = from_keyhash,
    .from_sample = from_sample,
    .to_ser = copy_out,
    .to_ser_ref = lend,
    .to_ser_unref = take_back,
    .to_untyped = to_untyped,
    .free = free_data,
    .print = print,
    .get_keyhash = get_keyhash,
};

static void free_type(struct ddsi_sertype *type)
{
    ddsi_sertype_fini(type);
    free(type);
}

static bool is_same_type(const struct ddsi_sertype *a, const struct ddsi_sertype *b)
{
    return a == b;
}

static uint32_t hash_type(const struct ddsi_sertype *type)
{
    (void)type;
    return 0;
}

static void free_samples(const struct ddsi_sertype *type, void **samples, size_t count,
                         dds_free_op_t what)
{
    (void)type, (void)samples, (void)count, (void)what;
}

static const struct ddsi_sertype_ops type_ops = {
    .version = ddsi_sertype_v0,
    .free = free_type,
    .free_samples = free_samples,
    .equal = is_same_type,
    .hash = hash_type,
};

struct ddsi_sertype *sertype_new(const char *type_name)
{
    struct sertype *type = need_memory(calloc(1, sizeof *type));
    ddsi_sertype_init_flags(&type->base, type_name, &type_ops, &data_ops,
                            DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    type->base.allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    type->counter = &type->unread;
    return &type->base;
}

uint64_t sertype_collect_unread(struct ddsi_sertype *type)
{
    return atomic_exchange(&((struct sertype *)type)->unread, 0);
}
