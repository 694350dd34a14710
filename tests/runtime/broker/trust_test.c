/* Other users, and nodes that do not keep to the protocol. */
#include "runtime/protocol/domain.h"
#include "runtime/protocol/message.h"
#include "tests/runtime/broker/by_hand.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STRANGER = 54321
};

RUNTIME_SUITE(trust);

static const struct broker_message hello = {
    .version = PROTOCOL_VERSION, .verb = VERB_HELLO, .node = "raw"};

static struct broker_message hear(int socket)
{
    struct broker_message answer;
    assert_equal(read(socket, &answer, sizeof answer), sizeof answer);
    return answer;
}

static void say(int socket, const void *packet, size_t size)
{
    assert_equal(send(socket, packet, size, MSG_NOSIGNAL), size);
}

static int greet(void)
{
    int socket = test_domain_dial();
    say(socket, &hello, sizeof hello);
    assert_equal(hear(socket).verb, VERB_WELCOME);
    return socket;
}

static void check_turned_away(int socket, const char *words)
{
    struct broker_message answer = hear(socket);
    assert_equal(answer.verb, VERB_REFUSED);
    assert_contains(answer.text, words);
    assert_eventually(has_hung_up(socket));
    close(socket);
}

static void check_packet_refused(int socket, struct broker_message packet, const char *words)
{
    say(socket, &packet, sizeof packet);
    check_turned_away(socket, words);
}

static void knock_as_a_stranger(void *unused)
{
    (void)unused;
    assert_equal(setuid(STRANGER), 0);
    assert_status(ridl_node_open("stranger", NULL, &(ridl_node *){NULL}), RIDL_UNAVAILABLE,
                  "belongs to user 0, and this is user 54321");
    assert_equal(test_domain_dial(), -1);
    parent_tell(0);
    parent_hear();
    check_turned_away(test_domain_dial(), "belongs to user 54321");
}

Test(trust, another_user_is_refused_even_if_the_files_are_opened_to_all)
{
    if (geteuid() != 0)
        cr_skip_test("only root can be another user");
    start_ridld();
    struct child stranger = child_start(knock_as_a_stranger, NULL);
    child_hear(stranger);
    assert_true(chdir(test_domain_folder()) == 0 && chmod(".", 0755) == 0 &&
                chmod(DOMAIN_SOCKET, 0777) == 0);
    child_tell(stranger, 0);
    assert_equal(child_wait(stranger), 0);
    stop_ridld(SIGTERM);
}

Test(trust, a_malformed_packet_ends_its_connection_with_the_reason)
{
    start_ridld();
    static const char bytes[2 * sizeof hello];
    const size_t sizes[] = {1, sizeof hello - 1, sizeof hello + 1, sizeof bytes};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        int socket = test_domain_dial();
        say(socket, bytes, sizes[i]);
        check_turned_away(socket, "bytes");
    }

    struct broker_message packet = hello;
    packet.version = 999;
    check_packet_refused(test_domain_dial(), packet, "version 999");
    packet = hello;
    memset(packet.node, 'n', sizeof packet.node);
    check_packet_refused(test_domain_dial(), packet, "malformed");
    packet = hello;
    packet.node[0] = '\n';
    check_packet_refused(test_domain_dial(), packet, "node name");
    packet = hello;
    packet.verb = VERB_REGISTER;
    check_packet_refused(test_domain_dial(), packet, "hello");
    check_packet_refused(greet(), packet, "without an id");
    packet.verb = 999;
    check_packet_refused(greet(), packet, "no request 999");
    check_that_the_domain_works();
    stop_ridld(SIGTERM);
}

static bool send_with_descriptors(int socket, struct broker_message *request, size_t count)
{
    int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct {
        _Alignas(struct cmsghdr) char header[CMSG_LEN(0)];
        int fds[4];
    } control = {.fds = {null, null, null, null}};
    struct cmsghdr header = {CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(control.header, &header, sizeof header);
    struct msghdr message = {.msg_iov = &(struct iovec){request, sizeof *request},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = header.cmsg_len};
    bool sent = sendmsg(socket, &message, MSG_NOSIGNAL) > 0;
    close(null);
    return sent;
}

/* Plausible enough to reach the registry, with few ids and names so that requests collide. */
static struct broker_message random_request(unsigned *seed)
{
    struct broker_message request = hello;
    request.verb = (uint16_t)(VERB_REGISTER + rand_r(seed) % (VERB_DIAL - VERB_HELLO));
    request.endpoint = 1 + (unsigned)rand_r(seed) % 16;
    request.peer = (unsigned)rand_r(seed) % 16;
    request.terms.major_version = rand_r(seed) % 8 == 0;
    snprintf(request.terms.contract, CONTRACT_ID_SIZE, "contract%d", rand_r(seed) % 3);
    if (rand_r(seed) % 2)
        request.node[0] = '\0';
    if (rand_r(seed) % 8 == 0)
        ((char *)&request)[(size_t)rand_r(seed) % sizeof request] = (char)rand_r(seed);
    return request;
}

Test(trust, random_requests_with_random_descriptors_harm_no_other_node)
{
    start_ridld();
    Camera *camera = open_camera(NULL);
    int sockets[] = {greet(), greet(), greet()};
    unsigned seed = 1;
    for (int i = 0; i < 10000; i++) {
        int *socket = &sockets[(size_t)rand_r(&seed) % COUNT(sockets)];
        struct broker_message request = random_request(&seed);
        if (!send_with_descriptors(*socket, &request, (size_t)rand_r(&seed) % 4)) {
            close(*socket);
            *socket = greet();
        }
    }
    for (size_t i = 0; i < COUNT(sockets); i++)
        close(sockets[i]);
    Viewer *viewer = open_viewer(NULL);
    assert_ok(ridl_wait_for_peers(viewer, 1, PATIENCE));
    send_frames(camera, 1, 1, SMALL);
    assert_frames(viewer, 0, 1, 1);
    stop_ridld(SIGTERM);
}
