#include "transport/os/packet.h"

#include "transport/os/error.h"
#include "transport/os/fd.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union control {
    char bytes[CMSG_SPACE(PACKET_MAX_FDS * sizeof(int))];
    size_t alignment;
};

static ridl_status hung_up(void)
{
    return fail_static(RIDL_PEER_LOST, "the other end hung up");
}

ridl_status packet_send(int socket, const void *data, size_t size, const struct packet_fds *fds)
{
    union {
        const void *given;
        void *base; /* iovec has no const form */
    } bytes = {data};
    struct iovec part = {bytes.base, size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    union control control = {{0}};
    if (fds && fds->count > 0) {
        size_t length = fds->count * sizeof(int);
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(length);
        struct cmsghdr *header = message.msg_control;
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(length);
        memcpy(CMSG_DATA(header), fds->fd, length);
    }
    if (sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return RIDL_OK;
    if (errno == EAGAIN)
        return fail_static(RIDL_FULL, "the other end is not reading its socket");
    if (errno == EPIPE || errno == ECONNRESET || errno == ENOTCONN)
        return hung_up();
    return fail_errno("cannot send a packet");
}

/* False if one of the descriptors could not be recorded. */
static bool record_fds(struct msghdr *message, struct packet_fds *fds)
{
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
        return true;
    fds->count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(fds->fd, CMSG_DATA(header), fds->count * sizeof(int));
    bool all = true;
    for (size_t i = 0; i < fds->count; i++) {
        fds->fd[i] = fd_record(fds->fd[i]);
        all = all && fds->fd[i] >= 0;
    }
    return all;
}

ridl_status packet_receive(int socket, void *data, size_t size, struct packet_fds *fds)
{
    struct iovec part = {data, size};
    union control control;
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    fds->count = 0;
    fd_begin();
    /* A peer that closed with packets unread resets the socket. That is reported once, ahead of
     * the packets that it sent. */
    ssize_t received;
    /* The kernel looks for a packet and then for a hang-up, and both may come between the two. */
    int hang_ups = 0;
    do {
        message.msg_controllen = sizeof control;
        received = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    } while (received < 0 ? errno == ECONNRESET : received == 0 && hang_ups++ == 0);
    bool recorded = received >= 0 && record_fds(&message, fds);
    fd_end(-1);

    if (received < 0)
        return errno == EAGAIN ? fail_static(RIDL_TIMEOUT, "no packet is waiting")
                               : fail_errno("cannot receive a packet");
    ridl_status status = RIDL_OK;
    if (received == 0) {
        status = hung_up();
    } else if ((size_t)received != size || (message.msg_flags & MSG_TRUNC)) {
        status = fail(RIDL_INVALID, "a packet is not of the expected %zu bytes", size);
    } else if (!recorded || (message.msg_flags & MSG_CTRUNC)) {
        if (recorded)
            errno = fds->count == PACKET_MAX_FDS ? EMSGSIZE : EMFILE;
        status = fail_errno("cannot receive a packet's descriptors");
    }
    if (status != RIDL_OK)
        packet_fds_close(fds);
    return status;
}

int packet_fds_take(struct packet_fds *fds, size_t index)
{
    if (index >= fds->count)
        return -1;
    int fd = fds->fd[index];
    fds->fd[index] = -1;
    return fd;
}

void packet_fds_close(struct packet_fds *fds)
{
    for (size_t i = 0; i < fds->count; i++)
        fd_close(&fds->fd[i]);
    fds->count = 0;
}
