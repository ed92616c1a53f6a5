/* Picks the few places of a kernel that waste most, and says what to change there. */
#include <inttypes.h>

#include "tools/profile/profile.h"
#include "tools/report/json.h"

enum { MOST_ADVICE = 5, HOT_ADDRESS = 64 };
static const double LEAST_SHARE = 0.02;

static const char *tell_idle(Task *task, json_object *line) {
    return task_format(task, "warps split here %" PRIu64 " times, and lanes then sat out %" PRIu64 " instructions",
                       count_of(line, "divergent_branches"), count_of(line, "idled_lanes"));
}

static const char *tell_sectors(Task *task, json_object *line) {
    return task_format(task, "a global request touches %.1f sectors, where %.1f would hold its bytes",
                       ratio_of(line, "sectors", "global_requests"),
                       ratio_of(line, "ideal_sectors", "global_requests"));
}

static const char *tell_banks(Task *task, json_object *line) {
    return task_format(task, "a shared request takes %.1f wavefronts, %.1f of them for bank conflicts",
                       ratio_of(line, "wavefronts", "shared_requests"),
                       ratio_of(line, "bank_conflicts", "shared_requests"));
}

static const char *tell_atomics(Task *task, json_object *line) {
    uint64_t hottest = count_of(line, "hottest_address");
    return task_format(task, "in an atomic request, %.1f lanes queue behind others on the same address%s",
                       ratio_of(line, "atomic_conflicts", "atomic_requests"),
                       hottest >= HOT_ADDRESS ? task_format(task, "; one address has %" PRIu64 " requests", hottest)
                                              : "");
}

static const char *tell_waits(Task *task, json_object *line) {
    return task_format(task, "warps wait here for %" PRIu64 " instructions of slower ones",
                       count_of(line, "barrier_waits"));
}

static const char *tell_local(Task *task, json_object *line) {
    return task_format(task, "%" PRIu64 " requests go to local memory", count_of(line, "local_requests"));
}

static const struct Waste {
    const char *cause;
    const char *(*tell)(Task *task, json_object *line);
    const char *remedy;
} WASTES[] = {
    {"idle_lanes", tell_idle,
     "give neighbouring threads work that goes the same way, or compute both sides and select"},
    {"scattered_sectors", tell_sectors,
     "have neighbouring lanes use neighbouring, aligned addresses: swap the indices, use a struct of arrays, or stage "
     "a tile in shared memory"},
    {"bank_conflicts", tell_banks,
     "pad each row by one element, or swizzle the index, so that lanes fall in different banks"},
    {"atomic_conflicts", tell_atomics,
     "combine the warp's values first, with a shuffle or redux, and have one lane do the atomic"},
    {"barrier_waits", tell_waits, "spread the work before this barrier over all the warps, or use smaller blocks"},
    {"local_memory", tell_local, "index the array by constants, by unrolling, so that it can stay in registers"},
};

typedef struct Pick {
    json_object *line;
    const struct Waste *waste;
    double share;
} Pick;

static void picks_offer(Pick picks[MOST_ADVICE], json_object *kernel, json_object *line) {
    for (const struct Waste *waste = WASTES; waste < WASTES + COUNT_OF(WASTES); waste++) {
        Pick pick = {line, waste, share_of(kernel, line, waste->cause)};
        for (int i = 0; i < MOST_ADVICE && pick.share >= LEAST_SHARE; i++) {
            if (pick.share > picks[i].share) {
                Pick displaced = picks[i];
                picks[i] = pick;
                pick = displaced;
            }
        }
    }
}

static json_object *json_of_pick(Task *task, Pick pick) {
    json_object *advice = json_object_new_object();
    json_add_text(advice, "cause", pick.waste->cause);
    json_object_object_add(advice, "estimated_share", json_object_new_double(pick.share));
    json_object_object_add(advice, "source", json_object_get(member(pick.line, "source")));
    if (member(pick.line, "line")) {
        json_add_count(advice, "line", count_of(pick.line, "line"));
        json_add_text(advice, "text", text_of(pick.line, "text"));
    }
    json_add_text(advice, "problem", pick.waste->tell(task, pick.line));
    json_add_text(advice, "remedy", pick.waste->remedy);
    return advice;
}

/* An instruction speaks for itself only if it has no source line. */
static void kernel_advise(Task *task, json_object *kernel) {
    Pick picks[MOST_ADVICE] = {0};
    EACH_ELEMENT (line, member(kernel, "source_lines"))
        picks_offer(picks, kernel, line);
    EACH_ELEMENT (line, member(kernel, "lines"))
        if (!member(line, "source"))
            picks_offer(picks, kernel, line);
    json_object *advice = json_add_array(kernel, "advice");
    for (int i = 0; i < MOST_ADVICE && picks[i].line; i++)
        json_object_array_add(advice, json_of_pick(task, picks[i]));
}

void profile_advise(Task *task, json_object *profile) {
    EACH_ELEMENT (kernel, member(profile, "kernels"))
        kernel_advise(task, kernel);
}
