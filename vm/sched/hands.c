/* The helper threads, and how any thread of a pool sleeps and is woken.
 * While work keeps coming, one helper is on watch: it looks in at short intervals, and takes what nobody else has. So
 * queueing work makes no system call, and a client that waits at once runs its work itself. */
#include "vm/sched/host.h"
#include "vm/sched/pool_state.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WATCH_NS = 100000,
    SEEDED_WATCH_NS = 20000000, /* long enough that most programs have come to their wait, and so repeat */
    QUIET_LOOKS = 20,           /* after which the watch ends */
    MOST_SUMMONED = 4,          /* at a time; each that comes summons more */
};

typedef struct Helper {
    Hand hand;
    Pool *pool;
} Helper;

static void answer_summons(Pool *pool, Hand *hand) {
    pool->summoned -= hand->is_summoned;
    hand->is_summoned = false;
}

void hand_sleep(Pool *pool, Hand *hand) {
    pthread_cond_t bed = PTHREAD_COND_INITIALIZER;
    struct timespec due = {(time_t)(hand->due / NS_PER_SECOND), (long)(hand->due % NS_PER_SECOND)};
    hand->tid = hand->tid ? hand->tid : gettid();
    hand->bed = &bed;
    if (hand->due)
        pthread_cond_clockwait(&bed, &pools_lock, CLOCK_MONOTONIC, &due);
    else
        pthread_cond_wait(&bed, &pools_lock);
    hand->bed = NULL;
    pthread_cond_destroy(&bed);
    if (hand->count)
        answer_summons(pool, hand);
}

static void wake(Hand *hand) {
    if (hand->bed)
        pthread_cond_signal(hand->bed);
    hand->bed = NULL;
}

static bool lacks_threads(const Pool *pool) {
    bool has_call = false;
    return ready_demand(pool, 1, &has_call) != 0;
}

/* True when work has lain untouched from one look to the next. */
static bool keep_watch(Pool *pool, Hand *hand) {
    bool is_neglected = false;
    for (unsigned quiet = 0; quiet < QUIET_LOOKS && !is_neglected && !hand->is_summoned && !pool->is_closing;) {
        uint64_t picks = pool->picks, submissions = pool->submissions;
        bool lacked = lacks_threads(pool);
        hand->due = now_ns() + (pool->settings->is_seeded ? SEEDED_WATCH_NS : WATCH_NS);
        hand_sleep(pool, hand);
        is_neglected = lacked && picks == pool->picks;
        quiet = submissions != pool->submissions || lacks_threads(pool) ? 0 : quiet + 1;
    }
    hand->due = 0;
    hand->is_on_watch = pool->has_watcher = false;
    return is_neglected;
}

/* Returns when there may be work for it, or the pool closes. */
static void rest(Pool *pool, Hand *hand) {
    while (!(hand->is_on_watch && keep_watch(pool, hand)) && !hand->is_summoned && !pool->is_closing)
        hand_sleep(pool, hand);
    answer_summons(pool, hand);
}

static void *help(void *argument) {
    Helper *helper = argument;
    Pool *pool = helper->pool;
    Hand *hand = &helper->hand;
    pthread_mutex_lock(&pools_lock);
    hand->tid = gettid();
    while (!pool->is_closing) {
        rest(pool, hand);
        while (turn_take(pool, hand))
            ;
        if (pool->submissions && !pool->has_watcher)
            hand->is_on_watch = pool->has_watcher = true;
    }
    pthread_mutex_unlock(&pools_lock);
    return NULL;
}

/* The work makes do with the threads that the host gives. */
static Hand *hire(Pool *pool) {
    Helper *helper = calloc(1, sizeof *helper);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    if (helper)
        helper->pool = pool;
    pool->cannot_hire = !helper || pthread_create(&helper->hand.thread, NULL, help, helper) != 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (pool->cannot_hire) {
        free(helper);
        return NULL;
    }
    process_watch_exit();
    LIST_INSERT_HEAD(&pool->helpers, &helper->hand, link);
    return &helper->hand;
}

static Hand *find_sleeper(const Hands *hands) {
    Hand *hand = NULL;
    LIST_FOREACH (hand, hands, link)
        if (!hand->is_summoned && (hand->bed || hand->is_on_watch))
            break;
    return hand;
}

static Hand *find_helper(Pool *pool) {
    Hand *hand = find_sleeper(&pool->helpers);
    return hand ? hand : hire(pool);
}

void hands_summon(Pool *pool) {
    bool has_call = false;
    for (uint32_t demand = ready_demand(pool, MOST_SUMMONED, &has_call); pool->summoned < demand; pool->summoned++) {
        Hand *hand = has_call ? NULL : find_sleeper(&pool->waiters);
        if (!hand && !(hand = find_helper(pool)) && !(hand = find_sleeper(&pool->waiters)))
            return;
        hand->is_summoned = true;
        wake(hand);
    }
}

void hands_post_watch(Pool *pool) {
    if (pool->has_watcher || !lacks_threads(pool))
        return;
    Hand *hand = find_helper(pool);
    if (hand)
        hand->is_on_watch = pool->has_watcher = true;
    else
        hand = find_sleeper(&pool->waiters);
    if (hand)
        wake(hand);
}

void hands_wake_satisfied(Pool *pool) {
    Hand *hand = NULL;
    LIST_FOREACH (hand, &pool->waiters, link)
        if (hand->bed && hand_is_satisfied(hand))
            wake(hand);
}

void hands_dismiss(Pool *pool) {
    Hand *hand = NULL;
    pool->is_closing = true;
    LIST_FOREACH (hand, &pool->helpers, link)
        wake(hand);
    pthread_mutex_unlock(&pools_lock);
    hand = LIST_FIRST(&pool->helpers);
    for (Hand *next = NULL; hand; hand = next) {
        next = LIST_NEXT(hand, link);
        pthread_join(hand->thread, NULL);
        free(hand);
    }
    pthread_mutex_lock(&pools_lock);
}

/* The thread that forked is here too if it did so in a call. */
static void forget_others(Hands *hands) {
    for (Hand *hand = LIST_FIRST(hands), *next = NULL; hand; hand = next) {
        next = LIST_NEXT(hand, link);
        if (pthread_equal(hand->thread, pthread_self()))
            continue;
        LIST_REMOVE(hand, link);
        if (!hand->count)
            free(hand);
    }
}

void hands_forget(Pool *pool) {
    forget_others(&pool->helpers);
    forget_others(&pool->waiters);
    pool->summoned = pool->running = 0;
    pool->has_watcher = false;
}
