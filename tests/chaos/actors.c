#include "tests/chaos/actors.h"

#include <inttypes.h>
#include <sys/mman.h>

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

static void act(void *argument)
{
    struct actor *actor = argument;
    bool provides = actor->role == publish_frames || actor->role == serve_calls;
    ridl_node *node = open_node(provides ? actor->name : "consumer");
    actor->role(actor, node);
    close_node(node);
}

void actor_launch(struct actor *actor)
{
    if (!actor->record)
        actor->record = shared_memory(sizeof *actor->record);
    actor->record->is_ready = actor->record->must_stop = false;
    actor->life++;
    actor->child = child_start(act, actor);
    random_below(1); /* so that no two lives draw alike */
}

void actor_start(struct actor *actor)
{
    actor_launch(actor);
    assert_eventually(actor->record->is_ready);
}

void actor_await(const struct actor *actor, uint64_t count)
{
    for (uint64_t done = actor->record->done, goal = done + count; done < goal;
         done = actor->record->done)
        assert_eventually(actor->record->done > done);
}

void actor_await_source(const struct actor *reader, const struct actor *publisher)
{
    assert_eventually(reader->record->source == publisher->life);
}

void actor_stop(struct actor *actor)
{
    actor->record->must_stop = true;
    assert_equal(child_wait(actor->child), 0);
}

int64_t actor_kill_timed(struct actor *actor, _Atomic int64_t *witness)
{
    int64_t start = clock_now();
    *witness = 0;
    child_kill(actor->child);
    assert_eventually(*witness);
    return *witness - start;
}

void note_time(_Atomic int64_t *time)
{
    if (!*time)
        *time = clock_now();
}

struct bystanders bystanders_start(void)
{
    struct bystanders pair = {PUBLISHER("bystander", .size = KIB, .period = RIDL_MS(1)),
                              READER("bystander", .lossless = true, .holds = 2)};
    actor_start(&pair.reader);
    actor_start(&pair.publisher);
    actor_await(&pair.reader, 1);
    return pair;
}

void bystanders_stop(struct bystanders *bystanders)
{
    const struct record *sent = bystanders->publisher.record, *taken = bystanders->reader.record;
    actor_await(&bystanders->reader, 1);
    assert_equal(taken->bereft_at, 0);
    actor_stop(&bystanders->publisher);
    assert_eventually(taken->done == sent->done);
    actor_stop(&bystanders->reader);
    report("a stream that stayed open delivered %" PRIu64 " of %" PRIu64 " samples", taken->done,
           sent->done);
}
