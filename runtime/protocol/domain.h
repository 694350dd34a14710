/* A domain is a folder: its broker holds a lock on it, and listens on a socket in it. */
#ifndef RIDL_RUNTIME_PROTOCOL_DOMAIN_H
#define RIDL_RUNTIME_PROTOCOL_DOMAIN_H

#include <ridl/status.h>

#include <limits.h>
#include <stdbool.h>
#include <sys/un.h>

#define DOMAIN_SOCKET "ridld.sock"

struct domain {
    char name[64];         /* "" for the default domain */
    char base[PATH_MAX];   /* RIDL_DIR, made absolute */
    char folder[PATH_MAX]; /* `base`, or for a named domain a folder in it */
    bool base_is_default;
};

/* An environment variable's value; NULL if it is unset or empty. */
const char *setting(const char *variable);

/* NULL arguments are read from RIDL_DOMAIN and RIDL_DIR. Touches no file. */
ridl_status domain_resolve(struct domain *domain, const char *name, const char *base);

/* "domain 'x' (folder)", for sentences. Valid until this thread's next call. */
const char *domain_describe(const struct domain *domain);

/* Opens the folder, unless it is private to another user. RIDL_TIMEOUT: there is none, and `create`
 * is off. */
ridl_status domain_open_folder(const struct domain *domain, bool create, int *folder);

/* Removes the folders that are ours to remove, if they are empty. */
void domain_remove_folder(const struct domain *domain);

/* Through the open folder, so that its path may be of any length. */
struct sockaddr_un domain_address(int folder);

/* Never blocks. RIDL_TIMEOUT: no broker is listening. RIDL_FULL: one is, but is not accepting. */
ridl_status domain_connect(const struct domain *domain, int *result);

/* Fails, naming both users, unless the other end of a connected socket is this user. */
ridl_status domain_check_user(int socket);

#endif
