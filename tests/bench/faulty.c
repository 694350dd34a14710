/* The real harness, with subjects that copy messages through pipes and go wrong on purpose. */
#include "bench/command.h"
#include "bench/harness/process.h"
#include "bench/subjects/plain.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum fault {
    WRONG_POSITION,
    WRONG_PIXEL,
    WRONG_STRING,
    WRONG_ANSWER,
    DROPS,
    REPEATS,
    DIES,
    ABSENT,
    FAULT_COUNT
};

enum {
    FAULTY_PLACE = 50,
    DROPPED_EVERY = 1000
};

struct end {
    FILE *file;
    void *message;
};

static struct subject faulty[FAULT_COUNT];
static enum fault fault;
static const struct stream *first_stream;
static int (*pipes)[2];
static int answers[2]; /* to the one call that is in flight */

static void spoil(void *message, const struct stream *stream)
{
    if (fault == WRONG_POSITION)
        ((struct plain_pose *)message)->pose.position.z += 0.5;
    else if (fault == WRONG_PIXEL)
        ((struct plain_frame *)message)->data[stream->bytes - 1] ^= 1;
    else if (fault == WRONG_STRING)
        ((struct plain_header *)message)->frame_id[0] = '?';
    else if (fault == DIES)
        raise(SIGKILL);
}

static void send_message(struct writer *writer, uint64_t number)
{
    const struct end *end = writer->port;
    uint64_t place = number >> 1;
    if (fault == DROPS && place % DROPPED_EVERY == FAULTY_PLACE)
        return;
    if (fault == REPEATS && place == FAULTY_PLACE)
        number -= 2;
    if (writer->stream->kind == MESSAGE_FRAME)
        plain_frame_write(end->message, writer->stream, number);
    else
        plain_pose_write(end->message, number);
    if (place == FAULTY_PLACE)
        spoil(end->message, writer->stream);
    fwrite(end->message, plain_size(writer->stream), 1, end->file);
    if (!writer->stream->lossless || number & 1)
        fflush(end->file);
}

static uint64_t receive_message(struct reader *reader)
{
    const struct end *end = reader->port;
    if (fread(end->message, plain_size(reader->stream), 1, end->file) != 1)
        subject_fail("the pipe broke");
    return reader->stream->kind == MESSAGE_FRAME ? plain_frame_check(end->message, reader->stream)
                                                 : plain_pose_check(end->message);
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
    uint64_t answered = fault == WRONG_ANSWER && number >> 1 == FAULTY_PLACE ? number - 2 : number;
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
        if (pipe(pipes[i]) != 0)
            subject_fail("no pipe");
}

static struct end *open_end(const struct stream *stream, bool writes)
{
    struct end *end = allocate(1, sizeof *end);
    end->file = checked(fdopen(pipes[stream - first_stream][writes], writes ? "w" : "r"));
    end->message = allocate(1, plain_size(stream));
    return end;
}

static void open_writer(struct writer *writer)
{
    writer->port = open_end(writer->stream, true);
    writer->send = is_call(writer->stream->kind) ? call : send_message;
}

static void open_reader(struct reader *reader)
{
    reader->port = open_end(reader->stream, false);
    reader->receive = is_call(reader->stream->kind) ? serve : receive_message;
}

int main(int argc, char **argv)
{
    static const char *const names[FAULT_COUNT] = {"wrong-position", "wrong-pixel", "wrong-string",
                                                   "wrong-answer",   "drops",       "repeats",
                                                   "dies",           "absent"};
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
    return bench_command(argc, argv, subjects, 1 + FAULT_COUNT);
}
