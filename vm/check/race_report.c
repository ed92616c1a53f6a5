/* Says who raced, and what would have ordered them. */
#include "vm/check/finding.h"

#include <inttypes.h>

static const char *deed_of(Stamp stamp) {
    static const char *const DEEDS[2][2] = {{"read", "read atomically or as volatile"},
                                            {"written", "written atomically or as volatile"}};
    return DEEDS[(stamp & STAMP_WRITES) != 0][(stamp & STAMP_REACH_MASK) != 0];
}

typedef struct Gap {
    const char *between, *remedy;
} Gap;

static Gap gap_of(const Inspector *inspector, Race race) {
    if (task_of_block(inspector, stamp_block(race.earlier)) != running_task(inspector))
        return (Gap){"streams",
                     "nothing orders the two streams: use one, or have the later wait for an event of the earlier"};
    if (race.earlier_time == TIME_IN_FLIGHT)
        return (Gap){"a thread and an asynchronous copy",
                     "the copy is still in flight: its thread must commit its group and wait for it, and any other "
                     "thread needs a barrier after that"};
    if (race.earlier_time & TIME_ASYNC)
        return (Gap){"a thread and an asynchronous copy", "wait for the phase of the copy's mbarrier first"};
    if (race.earlier >> STAMP_WARP == race.later >> STAMP_WARP)
        return (Gap){"lanes of a warp",
                     "lanes do not run in step: put __syncwarp() (bar.warp.sync) between the two, or use atomics"};
    if (stamp_block(race.earlier) == stamp_block(race.later))
        return (Gap){"warps of a block", "put __syncthreads() (bar.sync) between the two, or use atomics"};
    if (race.earlier & STAMP_REACH_MASK && race.later & STAMP_REACH_MASK)
        return (Gap){"blocks",
                     "the scope of an atomic must hold both threads: use .gpu, as atomicAdd() does, and not .cta"};
    if (race.space == SPACE_SHARED)
        return (Gap){"blocks of a cluster", "put cluster.sync() (barrier.cluster) between the two"};
    return (Gap){"blocks", "__syncthreads() orders only one block: use two launches or a grid barrier, or pass a flag "
                           "with __threadfence() before it is written and after it is read"};
}

/* An atomic on one or two bytes is a loop of compare-and-swap on their word, which leaves the other bytes as they are.
 */
static bool is_beside_narrow_atomic(const Inspector *inspector, Stamp wide, Stamp narrow) {
    const Site *sites = inspector->sites.items;
    unsigned size = sites[stamp_site(narrow)].access_size;
    return wide & STAMP_REACH_MASK && sites[stamp_site(wide)].may_swap && size && size < sizeof(uint32_t);
}

void race_report(Inspector *inspector, Race race) {
    if (is_beside_narrow_atomic(inspector, race.earlier, race.later) ||
        is_beside_narrow_atomic(inspector, race.later, race.earlier))
        return;
    Party earlier = stamp_party(race.earlier), later = stamp_party(race.later);
    Party placed = later.site ? later : earlier, other = later.site ? earlier : later;
    Notice notice;
    if (!finding_open(inspector, &notice, CHECK_RACE, placed, other.site))
        return;
    Object object;
    uint64_t address = race.space == SPACE_SHARED ? race.address % RANK_STRIDE : race.address;
    object_at(inspector, race.space, address, &object);
    Gap gap = gap_of(inspector, race);
    FILE *out = notice.text.stream;
    fprintf(out, "between %s, on byte %" PRIu64 " of %s in %s memory\n", gap.between, address - object.region.base,
            object.title, space_name(race.space));
    write_party(inspector, out, deed_of(race.later), later);
    write_party(inspector, out, deed_of(race.earlier), earlier);
    fprintf(out, "  %s\n", gap.remedy);
    notice.finding.has_other = true;
    notice.finding.other = scene_of(inspector, other);
    notice.finding.spans_tasks = task_of_block(inspector, earlier.block) != running_task(inspector);
    finding_locate(inspector, &notice.finding, race.space, address, &object);
    finding_close(inspector, &notice);
}
