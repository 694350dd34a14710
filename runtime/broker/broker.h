/* ridld introduces consumers to providers, and is on no data path. It is one thread:
 *   main.c      the command, and the loop
 *   listener.c  the domain's lock and socket
 *   clients.c   each node's connection, and what it asks
 *   registry.c  who provides and who wants each contract
 *   matching.c  whether two endpoints may be linked
 *   watches.c   who is told of providers as they come and go
 *   surveys.c   what tools are told of the domain
 *   clock.c     who drives the domain's time
 *   services.c  programs that transports need, started on demand */
#ifndef RIDL_RUNTIME_BROKER_BROKER_H
#define RIDL_RUNTIME_BROKER_BROKER_H

#include "runtime/protocol/clock_page.h"
#include "runtime/protocol/connection.h"
#include "runtime/protocol/domain.h"

#include <uthash.h>

struct broker {
    struct io_loop *loop;
    struct domain domain;
    int folder; /* locked */
    struct io_watch listener;
    int spare_fd; /* given up to turn a node away when there are no others */
    struct client *clients;
    struct topic *topics;
    struct watch *watches;
    struct service *services;
    uint64_t last_number;
    int clock_file;
    struct clock_page *clock;
    struct client *clock_driver;
    uint64_t clock_id;
};

struct client {
    struct connection connection;
    struct broker *broker;
    char node[NODE_NAME_SIZE]; /* "" until it says hello */
    uint64_t number;           /* from 1 */
    int64_t owes_since;        /* an answer to a survey; 0: it owes none */
    struct entry *entries;
    bool is_reading; /* one of its messages is being handled */
    bool was_congested;
    struct client *prev, *next;
};

/* One endpoint. */
struct entry {
    uint64_t id;
    struct client *client;
    struct topic *topic;
    struct terms terms;
    int doorbell;
    bool provides;
    /* A provider's: */
    bool is_open;
    int description; /* a sealed file: the contract's text and complete definitions */
    char channel[CHANNEL_NAME_SIZE];
    /* A consumer's: */
    char wanted[NODE_NAME_SIZE];
    uint64_t linked; /* the provider that it was last introduced to */
    struct verdict {
        bool given;
        ridl_status status; /* RIDL_TIMEOUT: waiting */
        uint64_t provider;
    } verdict;
    struct entry *prev, *next;
    UT_hash_handle hh;
};

/* The endpoints of one contract. */
struct topic {
    char contract[CONTRACT_ID_SIZE];
    struct entry *providers, *consumers;
    UT_hash_handle hh;
};

struct watch {
    uint64_t id;
    struct client *client;
    char prefix[CONTRACT_ID_SIZE];
    bool is_behind, greets;
    int64_t greeting_deadline; /* of the first that it owes since it last greeted; or 0 */
    struct watch *prev, *next;
};

/* listener.c */
/* RIDL_EXISTS: another broker serves the domain. */
ridl_status listener_open(struct broker *broker);
void listener_stop(struct broker *broker);
/* Lets a successor in. */
void listener_unlock(struct broker *broker);

/* clients.c */
/* Takes the socket. */
void client_add(struct broker *broker, int socket);
void client_remove(struct client *client);
/* Handles what it has sent. False if that was its end, and it is freed. */
bool client_read(struct client *client);
bool client_is_congested(struct client *client);
void client_tell(struct client *client, enum verb verb, uint64_t endpoint);
/* With the sentence of ridl_last_error. */
void client_refuse(struct client *client, uint64_t endpoint, ridl_status status);
void socket_refuse(int socket, ridl_status status);

/* registry.c. Each takes the descriptors that it needs. */
ridl_status registry_add(struct client *client, const struct broker_message *message,
                         struct packet_fds *fds);
/* Reads what providers have sent, so that one which has just died or closed is not counted. An
 * empty `contract` or `node` means any. */
void registry_catch_up(struct broker *broker, const char *contract, const char *node);
void registry_open(struct entry *provider);
void registry_retry(struct entry *consumer, uint64_t provider);
/* Passes on to a consumer why its provider could not take their link. */
void registry_decline(const struct entry *provider, const struct broker_message *message);
/* Why a consumer has no link, as the last error; or RIDL_OK. */
ridl_status registry_explain(const struct entry *consumer);
void registry_remove(struct entry *entry);
/* Gives each of the topic's consumers the verdict that is now due. */
void registry_settle(struct topic *topic);
void registry_greet(struct broker *broker, const struct broker_message *greeting);
void registry_describe(struct client *client, const struct broker_message *question);
/* A message to the endpoint `to` that is about `entry`. */
struct broker_message entry_message(const struct entry *entry, enum verb verb, uint64_t to);

/* watches.c */
ridl_status watches_add(struct client *client, const struct broker_message *message);
/* With `id` 0, all of the client's. */
void watches_remove(struct client *client, uint64_t id);
/* Gives how many of those told will greet the provider. */
unsigned watches_tell(const struct entry *provider, enum verb verb);
void watches_note_greeting(struct client *client);
void watches_catch_up(struct client *client);

/* surveys.c */
void surveys_begin(struct client *asker, uint64_t id);
void surveys_pass_on(struct client *client, const struct broker_message *answer,
                     const struct packet_fds *fds);

/* clock.c */
ridl_status clock_page_open(struct broker *broker);
void clock_claim(struct client *client, uint64_t id);
/* With `id` 0, whichever of the client's endpoints drives it. */
void clock_give_up(struct client *client, uint64_t id);

/* matching.c */
ridl_status matching_check(const struct entry *provider, const struct entry *consumer);

/* services.c */
/* RIDL_SYSTEM: the system refused what starting it takes. Any other failure is a hang-up. */
ridl_status services_dial(struct broker *broker, const char *program, int socket);
/* Blocks until they have left, so that nothing of the domain outlives its broker. */
void services_stop(struct broker *broker);

#endif
