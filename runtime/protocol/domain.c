#include "runtime/protocol/domain.h"

#include "runtime/protocol/message.h"
#include "transport/os/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

ridl_status domain_resolve(struct domain *domain, const char *name, const char *base)
{
    name = name ? name : setting("RIDL_DOMAIN");
    base = base ? base : setting("RIDL_DIR");
    *domain = (struct domain){0};
    if (name && *name) {
        ridl_status status = check_name("domain name", name, sizeof domain->name);
        if (status != RIDL_OK)
            return status;
        if (strchr(name, '/'))
            return fail(RIDL_INVALID, "the domain name '%s' may not have a /", name);
        snprintf(domain->name, sizeof domain->name, "%s", name);
    }

    /* Not XDG_RUNTIME_DIR: a service and a login shell of one user must meet. */
    char usual[32], here[PATH_MAX] = "";
    snprintf(usual, sizeof usual, "/tmp/ridl-%u", geteuid());
    base = base && *base ? base : usual;
    domain->base_is_default = strcmp(base, usual) == 0;
    if (base[0] != '/' && !getcwd(here, sizeof here))
        return fail_errno("cannot find the folder '%s'", base);
    if (snprintf(domain->base, PATH_MAX, "%s%s%s", here, *here ? "/" : "", base) >= PATH_MAX ||
        snprintf(domain->folder, PATH_MAX, "%s%s%s", domain->base, *domain->name ? "/domain-" : "",
                 domain->name) >= PATH_MAX)
        return fail(RIDL_INVALID, "the broker's folder '%.64s...' has too long a path", base);
    return RIDL_OK;
}

const char *domain_describe(const struct domain *domain)
{
    static _Thread_local char text[384];
    snprintf(text, sizeof text, "domain '%s' (broker folder %.256s)",
             *domain->name ? domain->name : "default", domain->folder);
    return text;
}

static ridl_status wrong_user(const char *what, uid_t owner)
{
    return fail(RIDL_UNAVAILABLE,
                "%s belongs to user %u, and this is user %u; a domain serves one "
                "user only",
                what, owner, geteuid());
}

/* The socket's mode and its peer's user keep others out, so a folder that the user named may be a
 * shared one. One that we chose is kept private, lest another user get in the broker's way. */
static ridl_status check_folder(const char *path, bool create, bool is_ours)
{
    struct stat found;
    if (create && mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno("cannot make the broker's folder %s", path);
    if (stat(path, &found) != 0)
        return errno == ENOENT ? fail(RIDL_TIMEOUT, "there is no folder %s", path)
                               : fail_errno("cannot use the broker's folder %s", path);
    if (found.st_uid != geteuid() && (is_ours || !(found.st_mode & (S_IWGRP | S_IWOTH))))
        return wrong_user(path, found.st_uid);
    if (is_ours && found.st_mode & (S_IRWXG | S_IRWXO) && chmod(path, S_IRWXU) != 0)
        return fail_errno("cannot make the broker's folder %s private", path);
    return RIDL_OK;
}

ridl_status domain_open_folder(const struct domain *domain, bool create, int *folder)
{
    ridl_status status = check_folder(domain->base, create, domain->base_is_default);
    if (status == RIDL_OK && *domain->name)
        status = check_folder(domain->folder, create, true);
    if (status != RIDL_OK)
        return status;
    fd_begin();
    *folder = fd_end(open(domain->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (*folder >= 0)
        return RIDL_OK;
    bool just_removed = errno == ENOENT;
    status = fail_errno("cannot open the broker's folder %s", domain->folder);
    return just_removed ? RIDL_TIMEOUT : status;
}

void domain_remove_folder(const struct domain *domain)
{
    if (*domain->name)
        rmdir(domain->folder);
    /* One that the user named may be mounted into a container. */
    if (domain->base_is_default)
        rmdir(domain->base);
}

struct sockaddr_un domain_address(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" DOMAIN_SOCKET, folder);
    return address;
}

ridl_status domain_check_user(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return fail_errno("cannot tell whose the other end of a socket is");
    return peer.uid == geteuid() ? RIDL_OK : wrong_user("the other end", peer.uid);
}

ridl_status domain_connect(const struct domain *domain, int *result)
{
    int folder;
    ridl_status status = domain_open_folder(domain, false, &folder);
    if (status != RIDL_OK)
        return status;
    struct sockaddr_un address = domain_address(folder);
    fd_begin();
    *result = fd_end(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (*result >= 0 && connect(*result, (struct sockaddr *)&address, sizeof address) == 0) {
        status = domain_check_user(*result);
    } else {
        int error = errno;
        struct stat file;
        status = fail_errno("cannot reach the broker of %s", domain_describe(domain));
        if (error == ENOENT || error == ECONNREFUSED)
            status = RIDL_TIMEOUT;
        else if (error == EAGAIN)
            status = RIDL_FULL;
        else if (fstatat(folder, DOMAIN_SOCKET, &file, 0) == 0 && file.st_uid != geteuid())
            status = wrong_user(domain_describe(domain), file.st_uid);
    }
    if (status != RIDL_OK)
        fd_close(result);
    fd_close(&folder);
    return status;
}
