#include "transport/iceoryx_ports/probe.h"

#include "transport/iceoryx_ports/binding.h"
#include "transport/iceoryx_ports/layout.h"
#include "transport/os/spawn.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    THREADS_ADDRESS_SPACE = 160 << 20 /* the stacks and heaps of the threads that ask RouDi */
};

static sigjmp_buf before_abort;
static struct runtime_files files;
static struct probe_report report;

static void send_report(void)
{
    send(SPAWN_PASSED_FD, &report, sizeof report, MSG_NOSIGNAL);
}

static void give_up(int signal_number)
{
    if (signal_number == SIGALRM)
        report.result = PROBE_NO_ANSWER;
    send_report();
    runtime_files_remove(&files);
    _exit(EXIT_FAILURE);
}

static void survive_abort(int signal_number)
{
    (void)signal_number;
    siglongjmp(before_abort, 1);
}

/* iceoryx's only answer to a loan that no pool fits is to abort. */
static bool fits_a_pool(iox_pub_t publisher, uint32_t size)
{
    if (sigsetjmp(before_abort, true))
        return false;
    void *payload;
    enum iox_AllocationResult result = iox_pub_loan_aligned_chunk_with_user_header(
        publisher, &payload, size, PORTS_PAYLOAD_ALIGNMENT, sizeof(struct ports_header),
        _Alignof(struct ports_header));
    if (result == AllocationResult_SUCCESS)
        iox_pub_release_chunk(publisher, payload);
    return result == AllocationResult_SUCCESS || result == AllocationResult_RUNNING_OUT_OF_CHUNKS;
}

static uint32_t find_largest_payload(iox_pub_t publisher)
{
    uint32_t largest = 0;
    for (uint32_t step = UINT32_C(1) << 30; step; step /= 2)
        if (fits_a_pool(publisher, largest + step))
            largest += step;
    return largest;
}

static uint64_t address_space_in_use(void)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        fread(pages, 1, sizeof pages - 1, file);
        fclose(file);
    }
    return strtoul(pages, NULL, 10) * (uint64_t)getpagesize();
}

static void leave(int signal_number)
{
    (void)signal_number;
    _exit(EXIT_FAILURE);
}

/* RouDi frees all that a name had when it is registered again, and the exit removes its files. */
static void bury(const char *name)
{
    pid_t pid = fork();
    if (pid == 0) {
        close(SPAWN_PASSED_FD);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGABRT, leave); /* another probe is at it */
        iox_runtime_init(name);
        exit(EXIT_SUCCESS);
    }
    if (pid > 0)
        waitpid(pid, NULL, 0);
    alarm(ROUDI_PATIENCE_SECONDS);
}

static void probe(void)
{
    uint64_t space_before = address_space_in_use();
    signal(SIGALRM, give_up);
    alarm(ROUDI_PATIENCE_SECONDS);
    runtime_files_name(&files, arc4random());
    iox_set_loglevel(Iceoryx_LogLevel_Off);
    int tester = socket(AF_UNIX, SOCK_DGRAM, 0);
    find_dead_runtimes(tester, bury);
    close(tester);
    signal(SIGABRT, give_up);
    report.result = PROBE_NOT_REGISTERED;
    iox_runtime_init(files.name);
    report.address_space = address_space_in_use() - space_before + THREADS_ADDRESS_SPACE;

    signal(SIGABRT, survive_abort);
    report.result = PROBE_NO_PORT;
    if (sigsetjmp(before_abort, true))
        return;
    iox_pub_storage_t publisher_storage;
    iox_sub_storage_t subscriber_storage;
    iox_sub_deinit(iox_sub_init(&subscriber_storage, "ridl", "probe", "none", NULL));
    iox_pub_t publisher = iox_pub_init(&publisher_storage, "ridl", "probe", files.name, NULL);
    report.largest_payload = find_largest_payload(publisher);
    report.result = PROBE_OK;
    iox_pub_deinit(publisher);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts(PROBE_PROGRAM " " RIDL_VERSION) < 0;
    bool wants_help = argc == 2 && strcmp(argv[1], "--help") == 0;
    if (argc != 2 || strcmp(argv[1], "--report") != 0) {
        fputs("Usage: " PROBE_PROGRAM " --report\n"
              "Tries the running RouDi for the transport iceoryx-ports, and reports on\n"
              "descriptor 3. libridl starts it.\n",
              wants_help ? stdout : stderr);
        return wants_help ? EXIT_SUCCESS : 2;
    }
    probe();
    signal(SIGABRT, give_up);
    send_report();
    return report.result != PROBE_OK;
}
