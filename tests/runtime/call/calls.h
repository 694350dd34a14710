/* A server and a client whose messages are numbered frames, through the untyped calls. A failure
 * fails the test, except in the calls that give a status. The number 0 means no message. */
#ifndef RIDL_TESTS_RUNTIME_CALL_CALLS_H
#define RIDL_TESTS_RUNTIME_CALL_CALLS_H

#include "tests/runtime/frames.h"
#include "trial/chore.h"
#include "trial/echo.h"
#include "trial/errand.h"

#define QUERY (&trial_echo_contract)
#define INTERRUPTIBLE (&trial_errand_contract)
#define UNINTERRUPTIBLE (&trial_chore_contract)

#define CALLING(...) (&(ridl_client_options){__VA_ARGS__})

/* For a timeout that is meant to pass. */
#define BRIEF RIDL_MS(20)
/* For one that is meant to pass too, but only after the test's next few steps. */
#define AMPLE RIDL_MS(700)

/* The ends that the calls below use. */
extern ridl_server *server;
extern ridl_client *client;

/* Each sets its end, on a new node: "server" or "client". */
void open_server(const ridl_contract *contract);
void open_client(const ridl_contract *contract, const ridl_client_options *options);
/* Both, linked. */
void open_pair(const ridl_contract *contract, const ridl_client_options *options);

/* A process that provides `contract` by the time that this returns, and then runs `serve`. */
struct child start_server(const ridl_contract *contract, void (*serve)(void));
/* Answers each request with its own number and size. */
void echo_for_ever(void);

void sleep_past(int64_t deadline);

/* The client's side. */
Frame *request_of(uint32_t number, size_t size);
ridl_call send_timed(uint32_t number, int64_t timeout, int64_t time_limit);
ridl_call send_call(uint32_t number);
ridl_status try_call(uint32_t number, int64_t timeout);
/* A blocking call that echo_for_ever answers. */
void call_echo(uint32_t number, size_t size);

/* Waits for the call's next update, checks it and releases its message. */
#define assert_update(...) check_update(__FILE__, __LINE__, __VA_ARGS__)
#define assert_accepted(call) assert_update(call, RIDL_ACCEPTED, RIDL_OK, 0)
#define assert_progress(call, number) assert_update(call, RIDL_PROGRESS, RIDL_OK, number)
#define assert_done(call, outcome, number) assert_update(call, RIDL_DONE, outcome, number)
ridl_update check_update(const char *file, int line, ridl_call call, ridl_stage stage,
                         ridl_status outcome, uint32_t number);
#define assert_no_update()                                                                         \
    assert_status(ridl_next_update(client, RIDL_ANY_CALL, 0, &(ridl_update){0}), RIDL_TIMEOUT, NULL)

/* The server's side. */
ridl_call take_call(uint32_t number);
ridl_call accept_goal(uint32_t number);
void send_progress(ridl_call call, uint32_t first, uint32_t last);
Frame *result_of(ridl_call call, uint32_t number, size_t size);
void finish(ridl_call call, ridl_status outcome, uint32_t number);
#define assert_no_request()                                                                        \
    assert_status(ridl_take_request(server, 0, &(ridl_call){0}, NULL), RIDL_TIMEOUT, NULL)

/* One call as each end names it. */
struct goal {
    ridl_call sent, taken;
};

/* A goal that both ends know to be accepted. */
struct goal start_goal(uint32_t number, int64_t time_limit);

#endif
