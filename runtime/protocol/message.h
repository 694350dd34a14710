/* What nodes and their broker say to each other. Each node has one connection. */
#ifndef RIDL_RUNTIME_PROTOCOL_MESSAGE_H
#define RIDL_RUNTIME_PROTOCOL_MESSAGE_H

#include "transport/lane.h"
#include "transport/os/error.h"

#include <ridl/discovery.h>

enum {
    PROTOCOL_VERSION = 2,
    NODE_NAME_SIZE = RIDL_NODE_NAME_SIZE,
    CONTRACT_ID_SIZE = RIDL_CONTRACT_ID_SIZE,
    CHANNEL_NAME_SIZE = RIDL_CHANNEL_NAME_SIZE,
    TYPE_NAME_SIZE = 128, /* only for sentences, so a longer one is cut */
    TYPE_HASH_SIZE = 72,
    TRANSPORT_NAME_SIZE = 32,
};

/* How long a new provider waits for VERB_GREETED. */
#define GREETING_PATIENCE RIDL_MS(1000)

enum verb {
    /* From a node. */
    VERB_HELLO = 1, /* node */
    VERB_REGISTER,  /* endpoint, terms; descriptors: its doorbell, its description */
    VERB_OPEN,      /* endpoint: a provider is ready for its consumers */
    VERB_RESOLVE,   /* endpoint, terms, node wanted or "", peer linked already or 0; its doorbell */
    VERB_RETRY,     /* endpoint, peer: that link hung up, so make another if the peer lives */
    VERB_WITHDRAW,  /* endpoint */
    VERB_DIAL,      /* text: a program; a socket to hand to it */
    VERB_WATCH,     /* endpoint; text: a prefix of contract ids; peer: 1 if it greets providers */
    VERB_GREET,     /* terms.contract, node: a watcher is ready for that provider's samples */
    VERB_DESCRIBE,  /* endpoint, terms.contract, node wanted or "" */
    VERB_DECLINE,   /* endpoint, peer, text: a provider could not take that link */
    VERB_DRIVE_CLOCK, /* endpoint; VERB_OPENED grants it */
    VERB_SURVEY,      /* endpoint */
    VERB_ANSWER,      /* endpoint and peer, as asked; its facts */
    /* From the broker. */
    VERB_WELCOME,    /* the clock's page */
    VERB_REGISTERED, /* endpoint, channel */
    VERB_OPENED,    /* endpoint: follows the introductions; peer: the watchers that will greet it */
    VERB_GREETED,   /* endpoint */
    VERB_WAITING,   /* endpoint: a consumer has no provider */
    VERB_INTRODUCE, /* endpoint, channel, the peer with its node and terms; link, its doorbell */
    VERB_REFUSED,   /* endpoint or 0 for the node, status, text */
    VERB_LISTING,   /* endpoint: every provider follows, and then VERB_LISTED */
    VERB_LISTED,    /* endpoint */
    VERB_PRESENT,   /* endpoint, channel, the peer with its node and terms */
    VERB_ABSENT,    /* endpoint, peer */
    VERB_DESCRIPTION, /* endpoint; a provider's description, or no descriptor if there is none */
    VERB_DIAL_FAILED, /* text: what the system refused the broker */
    VERB_SURVEYED,    /* endpoint; text: the broker's kind of loop; its facts */
    VERB_ASK,         /* for a node's facts. endpoint, peer: the asker, and its node's number */
    VERB_ANSWERED,    /* endpoint; peer: a node's number; its facts */
};

/* What an endpoint brings to a link. */
struct terms {
    char contract[CONTRACT_ID_SIZE];
    char transport[TRANSPORT_NAME_SIZE];
    uint32_t kind;
    uint32_t major_version, minor_version;
    struct {
        char name[TYPE_NAME_SIZE];
        char hash[TYPE_HASH_SIZE];
    } types[RIDL_ROLE_COUNT];
    struct lane_demand demands[RIDL_ROLE_COUNT]; /* on the lanes that it reads */
    uint32_t history;
    uint32_t is_lossless; /* a writer's: so are all its readers but observers */
};

struct broker_message {
    uint32_t version;
    uint16_t verb;
    uint16_t status;
    uint64_t endpoint; /* random, so that it names one endpoint even across brokers */
    uint64_t peer;
    char node[NODE_NAME_SIZE];
    char channel[CHANNEL_NAME_SIZE];
    struct terms terms;
    char text[ERROR_TEXT_SIZE];
};
_Static_assert(sizeof(struct broker_message) == 1928, "a new layout needs a new PROTOCOL_VERSION");

/* Checks the version, and that every string ends. */
ridl_status message_check(const struct broker_message *message);

/* From the node and the contract alone, so that the next broker gives the same name. */
void channel_name(const char *node, const char *contract, char channel[CHANNEL_NAME_SIZE]);

/* "an output stream" */
const char *kind_name(ridl_kind kind);

/* `what` is for the sentence: "node name". */
ridl_status check_name(const char *what, const char *name, size_t size);

#endif
