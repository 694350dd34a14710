#include "tools/bridge/network.h"

#include "tools/ridl/console.h"
#include "tools/text/text.h"

#include <dds/ddsrt/log.h>
#include <dirent.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#define LOOPBACK "lo"

/* Frequent announcements heal a long partition, and large buffers hold a burst of frames. */
#define DEFAULTS                                                                                   \
    "<Discovery><ParticipantIndex>auto</ParticipantIndex>"                                         \
    "<MaxAutoParticipantIndex>63</MaxAutoParticipantIndex>"                                        \
    "<SPDPInterval>1s</SPDPInterval></Discovery>"                                                  \
    "<Internal><SocketReceiveBufferSize max='16MB'/></Internal>"

/* There a datagram is never split, so it may be as large as UDP allows. */
#define ON_LOOPBACK                                                                                \
    "<General><Interfaces><NetworkInterface name='" LOOPBACK "'/></Interfaces>"                    \
    "<AllowMulticast>false</AllowMulticast>"                                                       \
    "<MaxMessageSize>65500B</MaxMessageSize><FragmentSize>65000B</FragmentSize></General>"         \
    "<Discovery><Peers><Peer address='127.0.0.1'/></Peers></Discovery>"

/* Parcels cannot lie in Cyclone's own shared memory. */
#define FIXED "<SharedMemory><Enable>false</Enable></SharedMemory>"

dds_entity_t participant;

uint64_t new_identity(void)
{
    uint64_t identity = 0;
    while (identity == 0)
        arc4random_buf(&identity, sizeof identity);
    return identity;
}

/* True if `holds` does for each of the process's IP sockets, which are all Cyclone's. */
static bool for_all_sockets(bool (*holds)(int fd, const struct sockaddr_storage *address))
{
    DIR *folder = opendir("/proc/self/fd");
    bool is_so = folder != NULL;
    for (const struct dirent *entry; is_so && (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        struct sockaddr_storage address = {0};
        socklen_t size = sizeof address;
        if (fd > STDERR_FILENO && getsockname(fd, (struct sockaddr *)&address, &size) == 0 &&
            (address.ss_family == AF_INET || address.ss_family == AF_INET6))
            is_so = holds(fd, &address);
    }
    if (folder)
        closedir(folder);
    return is_so;
}

/* Cyclone sends from a socket on each of its interfaces. */
static bool is_on_no_network(int fd, const struct sockaddr_storage *address)
{
    (void)fd;
    const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
    in_addr_t four = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);
    return address->ss_family == AF_INET6
               ? IN6_IS_ADDR_UNSPECIFIED(six) || IN6_IS_ADDR_LOOPBACK(six)
               : four == INADDR_ANY || four >> 24 == IN_LOOPBACKNET;
}

/* It listens on every address, whichever interface it was given. */
static bool bind_to_loopback(int fd, const struct sockaddr_storage *address)
{
    (void)address;
    return setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, LOOPBACK, sizeof LOOPBACK) == 0;
}

/* Of the pieces between commas, a later one wins. */
static char *make_settings(const struct bridge_plan *plan, const char *users, bool is_local)
{
    struct text text = {0};
    text_printf(&text, DEFAULTS ",%s%s%s", is_local ? ON_LOOPBACK "," : "", users,
                *users ? "," : "");
    for (size_t i = 0; i < plan->interface_count && !is_local; i++)
        text_printf(&text,
                    "<General><Interfaces><NetworkInterface name='%s'/></Interfaces></General>,",
                    plan->interfaces[i]);
    for (size_t i = 0; i < plan->peer_count && !is_local; i++)
        text_printf(&text, "<Discovery><Peers><Peer address='%s'/></Peers></Discovery>,",
                    plan->peers[i]);
    text_printf(&text, FIXED "%c", 0);
    return need_memory(text.failed ? NULL : text.data);
}

static dds_entity_t create_domain(const struct bridge_plan *plan, const char *users, bool is_local)
{
    char *settings = make_settings(plan, users, is_local);
    dds_entity_t domain = dds_create_domain(plan->domain, settings);
    free(settings);
    return domain;
}

static void look_for_clash(void *has_clash, const dds_log_data_t *line)
{
    *(bool *)has_clash |= strstr(line->message, "may not be selected twice") ||
                          strstr(line->message, "do not pass deprecated configuration");
}

/* Only Cyclone knows how to read its settings. So it tries them beside ours for loopback, with no
 * participant and thus no traffic, and either takes another interface too or objects. */
static bool names_interface(const struct bridge_plan *plan, const char *users)
{
    bool has_clash = false;
    dds_set_log_sink(look_for_clash, &has_clash);
    dds_entity_t domain = create_domain(plan, users, true);
    bool has_other = domain > 0 && !for_all_sockets(is_on_no_network);
    if (domain > 0)
        dds_delete(domain);
    dds_set_log_sink(NULL, NULL);
    return has_other || has_clash;
}

bool network_open(const struct bridge_plan *plan)
{
    const char *users = getenv("CYCLONEDDS_URI");
    bool has_interface = false;
    for (size_t i = 0; i < plan->interface_count; i++)
        has_interface |= strcmp(plan->interfaces[i], LOOPBACK) != 0;
    has_interface = has_interface || (users && *users && names_interface(plan, users));
    if (plan->peer_count && !has_interface)
        return !complain("a peer cannot be reached from loopback; give --interface too");

    dds_entity_t domain = create_domain(plan, users ? users : "", !has_interface);
    if (domain < 0)
        return !complain("Cyclone DDS cannot join domain %u: %s", plan->domain,
                         dds_strretcode(domain));
    bool is_local = !has_interface || for_all_sockets(is_on_no_network);
    if (is_local && !for_all_sockets(bind_to_loopback))
        return !complain("cannot keep its sockets to loopback: %s", strerror(errno));

    static const char enclave[] = "enclave=/;"; /* marks a participant as ROS 2's */
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, enclave, strlen(enclave));
    participant = dds_create_participant(plan->domain, qos, NULL);
    dds_delete_qos(qos);
    if (participant < 0)
        return !complain("Cyclone DDS gives no participant: %s", dds_strretcode(participant));
    say("in DDS domain %u, %s", plan->domain,
        is_local ? "on loopback only" : "open to the network");
    return true;
}

void network_close(void)
{
    dds_delete(DDS_CYCLONEDDS_HANDLE);
}
