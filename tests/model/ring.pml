/* The protocol of transport/ring/layout.h, for one writer and one reader. Inlines bear the names
 * of the C functions that they stand for.
 *
 * Assertions say that no slot is both held and reused, and that a take yields the sample it names.
 * A lost wake-up leaves a side asleep for good, which spin reports as an invalid end state.
 *
 * -DLOSSLESS=1 picks the kind of reader, and -DWITHOUT=R1 leaves out a fence or a release.
 * -DSLEEPS=1 makes both sides sleep instead of spin, over fewer samples to keep the search short. */

#if SLEEPS
#define SAMPLES 3
#else
#define SAMPLES 5
#endif
#define SLOTS 3
#define DEPTH 1
#define CAPACITY 2 /* fewer than the slots, so that a reader can be lapped */
#define NO_SLOT SLOTS

mtype = { NOTHING, R1, W1, R2, W2, R3, W3, CURSOR_RELEASE, STAMP_RELEASE };

/* Shared memory. Every word has one writer, which keeps its own copy and never reads it back. */
#define HEAD 0
#define TAIL 1
#define CURSOR 2
#define READER_SLEEPS 3
#define WRITER_SLEEPS 4
#define HOLD 5
#define DESCRIPTOR(sequence) (HOLD + 1 + (sequence) % CAPACITY)
#define STAMP(slot) (HOLD + 1 + CAPACITY + (slot))
#define PAYLOAD(slot) (STAMP(SLOTS) + (slot))
byte memory[PAYLOAD(SLOTS)];

#define word_of(sequence, slot) ((sequence) * (SLOTS + 1) + (slot))
#define sequence_of(word) ((word) / (SLOTS + 1))
#define slot_of(word) ((word) % (SLOTS + 1))

/* A store waits in its processor's buffer for any time, while later loads go ahead. */
chan writer_stores = [4] of { byte, byte };
chan reader_stores = [4] of { byte, byte };
bool writer_doorbell, reader_doorbell;

proctype drain(chan stores)
{
    byte address, value;
end:
    do
    :: d_step { stores ? address, value; memory[address] = value; address = 0; value = 0 }
    od
}

inline store_release(stores, address, value)
{
    stores ! address, value
}

/* As on aarch64, it may overtake the stores to other words. */
inline store_relaxed(stores, address, value)
{
    if
    :: stores ! address, value
    :: atomic { nempty(stores) && !(stores ?? [eval(address), _]) -> memory[address] = value }
    fi
}

inline store_release_named(name, stores, address, value)
{
    if
    :: WITHOUT == name -> store_relaxed(stores, address, value)
    :: else -> store_release(stores, address, value)
    fi
}

#define fence(name, stores) (WITHOUT == name || len(stores) == 0)

/* The end of wake_sleepers and of wake_writer. */
inline ring_if_moved(sleeps, doorbell)
{
    if
    :: atomic { memory[sleeps] != woken_at -> woken_at = memory[sleeps] }; doorbell = true
    :: else
    fi
}

/* One turn of sleep_until in runtime/node/wait.c, after an attempt has failed. */
inline arm_or_sleep(name, stores, counter, doorbell)
{
    if
    :: !SLEEPS
    :: armed -> atomic { doorbell -> doorbell = false; armed = false }
    :: else ->
        atomic { sleeps++; armed = true };
        store_relaxed(stores, counter, sleeps);
        fence(name, stores)
    fi
}

/* The slot behind the hold, from the take to the release. Only assertions read it. */
byte held_slot = NO_SLOT;

/* ---- writer.c and reclaim.c ---- */

#define is_free(slot) (occupant[slot] == 0)

#define first_free (is_free(0) -> 0 : (is_free(1) -> 1 : (is_free(2) -> 2 : NO_SLOT)))

/* A lossy reader may be robbed of any backlog, as in evict_for. */
inline retire()
{
    if
    :: atomic { LOSSLESS && memory[CURSOR] > tail -> tail = memory[CURSOR] }
    :: !LOSSLESS && tail < head -> tail++
    :: !LOSSLESS && tail < head -> tail = head
    :: else
    fi
}

inline free_unless_pinned(which)
{
    if
    :: !is_free(which) && occupant[which] < tail && memory[CURSOR] != occupant[which] ->
        occupant[which] = (memory[HOLD] == occupant[which] -> occupant[which] : 0)
    :: else
    fi
}

inline reclaim()
{
    retire();
    store_relaxed(writer_stores, TAIL, tail);
    fence(W1, writer_stores);
    free_unless_pinned(0);
    free_unless_pinned(1);
    free_unless_pinned(2)
}

/* The first free slot is the one that was guessed. */
inline loan()
{
    do
    :: atomic { first_free != NO_SLOT -> slot = first_free }; break
    :: atomic { !SLEEPS && head > 1 && is_free(SLOTS - 1) -> slot = SLOTS - 1 }; break
    :: else -> reclaim()
    od;
    atomic {
        assert(held_slot != slot);
        occupant[slot] = head
    };
    store_relaxed(writer_stores, PAYLOAD(slot), head)
}

inline publish()
{
    do
    :: !LOSSLESS || head < memory[CURSOR] + DEPTH -> armed = false; break
    :: else -> arm_or_sleep(W3, writer_stores, WRITER_SLEEPS, writer_doorbell)
    od;
    store_release_named(STAMP_RELEASE, writer_stores, STAMP(slot), word_of(head, first_free));
    store_release(writer_stores, DESCRIPTOR(head), word_of(head, slot));
    atomic { store_release(writer_stores, HEAD, head + 1); head++; slot = 0 };
    fence(W2, writer_stores);
    ring_if_moved(READER_SLEEPS, reader_doorbell)
}

proctype writer()
{
    byte head = 1, tail = 1, slot, sleeps, woken_at;
    byte occupant[SLOTS]; /* a sequence number; 0: free */
    bool armed;
    do
    :: head > SAMPLES -> break
    :: else ->
        loan();
        publish();
        if /* slabs_replenish */
        :: !SLEEPS && head == SLOTS -> reclaim()
        :: skip
        fi
    od
}

/* ---- reader.c ---- */

inline move_cursor(to)
{
    atomic { cursor = to; cursor_fenced = LOSSLESS };
    store_release_named(CURSOR_RELEASE, reader_stores, CURSOR, cursor)
}

inline skip_to(sequence)
{
    atomic { assert(!LOSSLESS); seen = sequence; guess = NO_SLOT; found = NO_SLOT; lapped = false };
    atomic { move_cursor(seen); seen = 0 };
    goto again
}

inline skip_retired()
{
    if
    :: memory[TAIL] > cursor -> skip_to(memory[TAIL])
    :: else
    fi
}

inline skip_to_newest(depth)
{
    atomic {
        seen = memory[HEAD];
        assert(seen >= cursor + depth); /* or the ring would be called damaged */
        seen = seen + (seen == cursor + depth)
    };
    skip_to(seen - depth)
}

inline look()
{
    if
    :: atomic { guess != NO_SLOT && sequence_of(memory[STAMP(guess)]) == cursor -> found = guess }
    :: else ->
        atomic {
            seen = memory[DESCRIPTOR(cursor)];
            lapped = sequence_of(seen) > cursor;
            found = (sequence_of(seen) == cursor -> slot_of(seen) : NO_SLOT);
            seen = 0
        }
    fi
}

inline take()
{
    if
    :: !cursor_fenced -> fence(R1, reader_stores); cursor_fenced = true
    :: else
    fi;
    skip_retired();
    look();
    skip_retired();
    if
    :: lapped -> skip_to_newest(CAPACITY - 1)
    :: !lapped && found == NO_SLOT ->
        arm_or_sleep(R2, reader_stores, READER_SLEEPS, reader_doorbell);
        goto again
    :: found != NO_SLOT && !LOSSLESS &&
       sequence_of(memory[DESCRIPTOR(cursor + DEPTH)]) >= cursor + DEPTH -> skip_to_newest(DEPTH)
    :: found != NO_SLOT /* within the depth, or just published */
    fi;
    atomic {
        assert(memory[PAYLOAD(found)] == cursor);
        held_slot = found;
        held = cursor;
        guess = slot_of(memory[STAMP(found)]);
        found = NO_SLOT;
        armed = false
    };
    store_relaxed(reader_stores, HOLD, cursor);
    move_cursor(cursor + 1);
    if
    :: LOSSLESS -> fence(R3, reader_stores); ring_if_moved(WRITER_SLEEPS, writer_doorbell)
    :: else
    fi
}

inline release()
{
    atomic {
        assert(memory[PAYLOAD(held_slot)] == held);
        held_slot = NO_SLOT;
        held = 0;
        store_release(reader_stores, HOLD, 0)
    }
}

proctype reader()
{
    byte cursor = 1, guess = NO_SLOT, found = NO_SLOT, held, seen, sleeps, woken_at;
    bool cursor_fenced, lapped, armed;
    do
    :: cursor > SAMPLES -> break
    :: else ->
again:  take();
        release()
    od
}

init
{
    atomic {
        memory[HEAD] = 1;
        memory[TAIL] = 1;
        memory[CURSOR] = 1;
        run writer();
        run reader();
        run drain(writer_stores);
        run drain(reader_stores)
    }
}
