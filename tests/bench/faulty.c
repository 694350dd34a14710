/* The real harness, with subjects that copy messages through pipes and go wrong on purpose. */
#include "tests/bench/faulty.h"

#include "bench/command.h"
#include "bench/harness/machine.h"
#include "bench/harness/process.h"
#include "bench/scenarios/scenario.h"
#include "bench/subjects/plain.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum fault {
    WRONG_POSITION,
    WRONG_PIXEL,
    WRONG_MIDDLE,
    WRONG_STRING,
    WRONG_ANSWER,
    DROPS,
    REPEATS,
    SLOW_LOAN,
    SLOW_PUBLISH,
    STALLS,
    BURNS,
    HATES_RHYTHM,
    DIES,
    ABSENT,
    UNBUILT,
    FAULT_COUNT
};

enum {
    FAULTY_PLACE = 20,
    MOST_BEATS = 12 /* of a turn's 58; the most jitter leaves about one */
};

struct end {
    FILE *files[MAX_READERS]; /* a reader has one */
    void *message;
    unsigned turns, sent; /* that are over; in this one */
    int64_t last_send;
    unsigned beats;
};

static struct subject faulty[FAULT_COUNT];
static enum fault fault;
static const struct stream *first_stream;
static int (*pipes)[MAX_READERS][2];
static int answers[2]; /* to the one call that is in flight */

static void spoil(void *message, const struct stream *stream)
{
    if (fault == WRONG_POSITION)
        ((struct plain_pose *)message)->pose.position.z += 0.5;
    else if (fault == WRONG_PIXEL)
        ((struct plain_frame *)message)->data[stream->bytes - 1] ^= 1;
    else if (fault == WRONG_MIDDLE)
        ((struct plain_frame *)message)->data[stream->bytes / 2] ^= 1;
    else if (fault == WRONG_STRING)
        ((struct plain_header *)message)->frame_id[0] = '?';
    else if (fault == DIES)
        raise(SIGKILL);
}

/* Not in the rehearsal, which would only take long; nor a pose of the pipeline, which has no time
 * for it. */
static void dawdle(enum fault when, const struct writer *writer, unsigned milliseconds)
{
    const struct end *end = writer->port;
    if (fault == when && end->turns > 0 && strncmp(writer->stream->name, "pose", 4) != 0)
        usleep(milliseconds * 1000);
}

static void burn(void)
{
    for (int64_t until = thread_cpu_ns() + BURN_US * 1000; thread_cpu_ns() < until;) {
    }
}

/* Load delays some sends, but leaves most of a steady stream's a period apart. */
static void refuse_rhythm(struct end *end)
{
    int64_t now = now_ns(), period_ns = 1000000000 / RHYTHM_HZ;
    end->beats += llabs(now - end->last_send - period_ns) < period_ns / 100;
    end->last_send = now;
    if (end->beats > MOST_BEATS)
        subject_fail("its sends were regular");
}

static size_t read_bytes(void *bytes, size_t size, size_t count, FILE *file)
{
    return fread(bytes, size, count, file);
}

static size_t write_bytes(void *bytes, size_t size, size_t count, FILE *file)
{
    return fwrite(bytes, size, count, file);
}

/* Pixels that nobody looks at stay behind. */
static void move(size_t (*copy)(void *, size_t, size_t, FILE *), uint8_t *message,
                 const struct stream *stream, FILE *file)
{
    size_t size = plain_size(stream), head = size - PIXEL_BYTES;
    if (stream->kind == MESSAGE_FRAME && !stream->whole)
        head = sizeof(struct plain_frame) + PIXEL_BYTES;
    if (copy(message, head, 1, file) + copy(message + size - PIXEL_BYTES, PIXEL_BYTES, 1, file) !=
        2)
        subject_fail("the pipe broke");
}

static void send_message(struct writer *writer, uint64_t number)
{
    const struct stream *stream = writer->stream;
    struct end *end = writer->port;
    uint64_t place = place_of(number);
    bool last = number & 1;
    end->sent++;
    if (fault == DROPS && end->sent % DROPPED_EVERY == DROPPED_EVERY / 2 && !last &&
        !strstr(stream->name, "-out"))
        return;
    if (fault == REPEATS && place == FAULTY_PLACE)
        number = number_of(place - 1, last);
    dawdle(SLOW_LOAN, writer, DELAY_MS);
    if (stream->kind == MESSAGE_FRAME)
        plain_frame_write(end->message, stream, number);
    else
        plain_pose_write(end->message, number);
    if (place == FAULTY_PLACE)
        spoil(end->message, stream);
    dawdle(SLOW_PUBLISH, writer, DELAY_MS);
    if (end->sent == FAULTY_PLACE)
        dawdle(STALLS, writer, STALL_MS);
    if (fault == BURNS && end->turns > 0 && !stream->lossless)
        burn();
    if (fault == HATES_RHYTHM)
        refuse_rhythm(end);
    for (uint32_t i = 0; i < stream->readers; i++) {
        move(write_bytes, end->message, stream, end->files[i]);
        if (!stream->lossless || last)
            fflush(end->files[i]);
    }
    end->turns += last;
    end->sent = last ? 0 : end->sent;
}

static uint64_t receive_message(struct reader *reader)
{
    struct end *end = reader->port;
    const struct stream *stream = reader->stream;
    move(read_bytes, end->message, stream, end->files[0]);
    if (fault == BURNS && end->turns > 0 && stream->lossless)
        burn();
    uint64_t number = stream->kind == MESSAGE_FRAME ? plain_frame_check(end->message, stream)
                                                    : plain_pose_check(end->message);
    end->turns += number & 1;
    return number;
}

static size_t first_answer(const struct stream *stream)
{
    return stream->kind == MESSAGE_COMMAND ? ANSWER_PROGRESS : ANSWER_RESULT;
}

static void call(struct writer *client, uint64_t number)
{
    send_message(client, number);
    for (size_t answer = first_answer(client->stream); answer <= ANSWER_RESULT; answer++) {
        struct plain_pose pose;
        if (read(answers[0], &pose, sizeof pose) != sizeof pose)
            subject_fail("the pipe broke");
        answer_check(plain_pose_check(&pose), number, (enum answer)answer);
    }
}

static uint64_t serve(struct reader *server)
{
    uint64_t number = receive_message(server);
    uint64_t answered =
        fault == WRONG_ANSWER && place_of(number) == FAULTY_PLACE ? number - 2 : number;
    for (size_t answer = first_answer(server->stream); answer <= ANSWER_RESULT; answer++) {
        struct plain_pose pose = {0};
        plain_pose_write(&pose, answer_number(answered, (enum answer)answer));
        if (write(answers[1], &pose, sizeof pose) != sizeof pose)
            subject_fail("the pipe broke");
    }
    return number;
}

static void prepare(const struct subject *subject, const struct stream *streams, size_t count,
                    const char *folder)
{
    (void)folder;
    fault = (enum fault)(subject - faulty);
    if (fault == ABSENT)
        subject_skip("it is not at home");
    if (pipe(answers) != 0)
        subject_fail("no pipe");
    first_stream = streams;
    pipes = allocate(count, sizeof *pipes);
    for (size_t i = 0; i < count; i++)
        for (uint32_t reader = 0; reader < streams[i].readers; reader++)
            if (pipe(pipes[i][reader]) != 0)
                subject_fail("no pipe");
}

static struct end *open_end(const struct stream *stream, uint32_t reader, uint32_t count,
                            bool writes)
{
    struct end *end = allocate(1, sizeof *end);
    for (uint32_t i = 0; i < count; i++)
        end->files[i] =
            checked(fdopen(pipes[stream - first_stream][reader + i][writes], writes ? "w" : "r"));
    end->message = allocate(1, plain_size(stream));
    return end;
}

static void open_writer(struct writer *writer)
{
    writer->port = open_end(writer->stream, 0, writer->stream->readers, true);
    writer->send = is_call(writer->stream->kind) ? call : send_message;
}

static void open_reader(struct reader *reader)
{
    reader->port = open_end(reader->stream, reader->index, 1, false);
    reader->receive = is_call(reader->stream->kind) ? serve : receive_message;
}

int main(int argc, char **argv)
{
    static const char *const names[FAULT_COUNT] = {
        "wrong-position", "wrong-pixel",  "wrong-middle", "wrong-string", "wrong-answer",
        "drops",          "repeats",      "slow-loan",    "slow-publish", "stalls",
        "burns",          "hates-rhythm", "dies",         "absent",       "unbuilt"};
    const struct subject *subjects[1 + FAULT_COUNT] = {&floor_subject};
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        faulty[i] = (struct subject){.name = names[i],
                                     .version = "0",
                                     .build = BENCH_BUILD,
                                     .settings = "pipes",
                                     .waits = WAIT_SPIN | WAIT_SLEEP,
                                     .commands = true,
                                     .prepare = prepare,
                                     .open_writer = open_writer,
                                     .open_reader = open_reader,
                                     .open_server = open_reader,
                                     .open_client = open_writer};
        subjects[1 + i] = &faulty[i];
    }
    faulty[UNBUILT] = (struct subject){.name = names[UNBUILT], .missing = "ask for it nicely"};
    return bench_command(argc, argv, subjects, 1 + FAULT_COUNT);
}
