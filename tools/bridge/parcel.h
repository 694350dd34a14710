/* A CDR payload, as Cyclone DDS carries it. Messages go through the codec. The few fields that
 * ROS 2 or another bridge wants around them are put and got here. */
#ifndef RIDL_TOOLS_BRIDGE_PARCEL_H
#define RIDL_TOOLS_BRIDGE_PARCEL_H

#include <ridl/ridl.h>

#define asm __asm__ /* which Cyclone's headers use, and C11 lacks */
#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>

enum {
    CDR_HEADER = 4
};

struct parcel {
    struct ddsi_serdata serdata; /* only once DDS has it */
    unsigned char *bytes;
    size_t size, capacity;
    size_t at;      /* where the next field is got from */
    bool is_bad;    /* a get ran past the end, or a message could not be encoded */
    bool is_unread; /* it came from the network, and has not been taken */
};

/* With only a little-endian header. */
struct parcel *parcel_new(void);
/* For one that DDS has never had. */
void parcel_free(struct parcel *parcel);

/* Pads up to a multiple of `alignment`, and adds `size` zeros. */
void put_zeros(struct parcel *parcel, size_t alignment, size_t size);
void put_number(struct parcel *parcel, size_t size, uint64_t value);
void put_bytes(struct parcel *parcel, const void *bytes, size_t size);
void put_cdr_string(struct parcel *parcel, const char *text);
/* Starts at a multiple of 8, so the codec's alignment holds. It is the last field. */
void put_message(struct parcel *parcel, const ridl_codec *codec, const void *message);
/* A message of zeros and empty strings and sequences. NULL is a type with no fields. */
void put_blank(struct parcel *parcel, const ridl_type *type);

/* Past the end these give zeros or "". */
uint64_t get_number(struct parcel *parcel, size_t size);
void get_bytes(struct parcel *parcel, void *bytes, size_t size);
const char *get_cdr_string(struct parcel *parcel);
/* The last field, as a payload for the codec. This overwrites the four bytes before it. */
const void *get_message(struct parcel *parcel, size_t *size);

#endif
