/* Makes findings of the faults that have a kind, so that a report is complete. */
#include "vm/check/finding.h"

static void report_as_fault(Inspector *inspector, CheckKind kind, Party party, const Fault *fault) {
    Notice notice;
    if (!finding_open_as(inspector, &notice, kind, party, cause_of(inspector, party.site, 0)))
        return;
    fputs(fault->message ? fault->message : fault_kind_name(fault->kind), notice.text.stream);
    notice.finding.is_fault = true;
    notice.finding.space = fault->space;
    notice.finding.address = fault->address;
    finding_close(inspector, &notice);
}

static bool is_in_freed(const Inspector *inspector, const Fault *fault) {
    Allocation nearest;
    return fault->space && strcmp(fault->space, space_name(SPACE_GLOBAL)) == 0 &&
           memory_nearest(&inspector->machine->memory, fault->address, &nearest) && nearest.freed_at &&
           region_holds(&nearest.region, fault->address, 1);
}

static bool is_bad_free(const Fault *fault) {
    return fault->kind == FAULT_BAD_OPERAND && fault->space && fault->address >= HEAP_BASE;
}

void fault_report(Inspector *inspector) {
    const Exec *exec = inspector->exec;
    const Fault *fault = exec->fault;
    Dim3 thread = fault->thread, size = exec->grid->block_size;
    Party party = path_party(inspector, exec->path, (thread.x + size.x * (thread.y + size.y * thread.z)) % WARP_SIZE);
    if (fault->kind == FAULT_MISALIGNED)
        report_as_fault(inspector, CHECK_ALIGNMENT, party, fault);
    else if (fault->kind == FAULT_OUT_OF_BOUNDS || is_bad_free(fault))
        report_as_fault(inspector, is_in_freed(inspector, fault) ? CHECK_FREED : CHECK_BOUNDS, party, fault);
}

/* A collective is likelier to be the cause than the barrier at which the rest of the block waits for it. */
void deadlock_report(Inspector *inspector, const Fault *fault) {
    static const PathState SUSPECTS[] = {PATH_AT_COLLECTIVE, PATH_AT_MBARRIER, PATH_AT_BARRIER, PATH_AT_CLUSTER};
    const Block *block = inspector->exec->block;
    for (size_t i = 0; i < sizeof SUSPECTS / sizeof *SUSPECTS; i++) {
        for (const Group *group = block->groups; group < block->groups + block->group_count; group++) {
            for (const Path *path = group->paths; path; path = path->next) {
                if (path->state != SUSPECTS[i])
                    continue;
                inspector->warp = &inspector->block->warps[group->first_warp];
                report_as_fault(inspector, CHECK_BARRIER, path_party(inspector, path, lowest_lane(path->lanes[0])),
                                fault);
                return;
            }
        }
    }
}
