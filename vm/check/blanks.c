/* Remembers where unset values came from, and reports them. */
#include "vm/check/finding.h"

#include <inttypes.h>

static const char *describe(Inspector *inspector, BlankKind kind, uint64_t where) {
    Arena *arena = &inspector->arena;
    if (kind == BLANK_SHUFFLE)
        return arena_format(arena, "lane %" PRIu64, where);
    if (kind == BLANK_REGISTER)
        return arena_format(arena, "%.*s",
                            SPAN_TEXT(&inspector->planner->program->module->source,
                                      inspector->frame->code->function->registers.items[where].name));
    Space space = kind == BLANK_LOCAL ? SPACE_LOCAL : kind == BLANK_SHARED ? SPACE_SHARED : SPACE_GLOBAL;
    Object object;
    where = space == SPACE_SHARED ? where % RANK_STRIDE : where;
    object_at(inspector, space, where, &object);
    if (!object.name[0] && space != SPACE_GLOBAL)
        return arena_format(arena, "%s", object.title);
    return arena_format(arena, "byte %" PRIu64 " of %s in %s memory", where - object.region.base, object.title,
                        space_name(space));
}

/* When the table is full, the first of each kind stands for the rest. */
Unset blank_here(Inspector *inspector, BlankKind kind, unsigned lane, uint64_t where) {
    Party party = running_party(inspector, lane);
    uint64_t key = (uint64_t)party.site << 3 | kind, known = wordmap_get(&inspector->blank_table, key);
    if (known || inspector->blanks.count > UNSET_BLANK_MASK)
        return (Unset)(known ? known : NEVER_WRITTEN + 1 + (uint64_t)kind);
    Blank blank = {kind, party, describe(inspector, kind, where)};
    VEC_PUSH(&inspector->arena, inspector->blanks, blank);
    return (Unset)(*table_at(inspector, &inspector->blank_table, key) = inspector->blanks.count - 1);
}

static const Blank *blank_at(const Inspector *inspector, Unset blank) {
    return &inspector->blanks.items[blank & UNSET_BLANK_MASK];
}

BlankKind blank_kind(const Inspector *inspector, Unset blank) {
    return blank_at(inspector, blank)->kind;
}

static void report_shuffle(Inspector *inspector, const Blank *blank, Party user, const char *use) {
    Notice notice;
    if (!finding_open(inspector, &notice, CHECK_BARRIER, blank->party, 0))
        return;
    FILE *out = notice.text.stream;
    fprintf(out, "a shuffle reads from a lane that takes no part in it, and the result %s\n", use);
    write_party(inspector, out, arena_format(&inspector->arena, "%s is read", blank->what), blank->party);
    write_party(inspector, out, "used", user);
    fputs("  have that lane execute the shuffle and be named in its mask, or do not use what comes from it\n", out);
    finding_close(inspector, &notice);
}

static const char *advice_for(BlankKind kind) {
    switch (kind) {
    case BLANK_REGISTER:
        return "no instruction had written that register on this thread's path: give the variable a first value";
    case BLANK_LOCAL: return "the thread had not written there: local variables start with no value";
    case BLANK_SHARED: return "no thread of the block had written there: shared memory starts with no value";
    default: return "no kernel, copy or fill had written there since it was allocated";
    }
}

static bool is_toolkits(const Inspector *inspector, uint32_t site) {
    return inspector->sites.items[site].is_foreign && inspector->sites.items[site].source_file;
}

/* Thrust's own kernels compare the unset ends of their tiles, and then drop the answers. No user can mend that. */
void blank_report(Inspector *inspector, Unset blank, unsigned lane, const char *use) {
    const Blank *origin = blank_at(inspector, blank);
    Party user = running_party(inspector, lane);
    Notice notice;
    if (origin->kind < BLANK_GLOBAL && is_toolkits(inspector, origin->party.site) && is_toolkits(inspector, user.site))
        return;
    if (origin->kind == BLANK_SHUFFLE) {
        report_shuffle(inspector, origin, user, use);
    } else if (finding_open(inspector, &notice, CHECK_UNSET, user, origin->party.site)) {
        FILE *out = notice.text.stream;
        fprintf(out, "a value that was never set %s\n", use);
        write_party(inspector, out, "used", user);
        if (origin->party.site)
            write_party(inspector, out,
                        arena_format(&inspector->arena, "it comes from %s, %s", origin->what,
                                     origin->kind == BLANK_RESULT ? "copied there" : "first read"),
                        origin->party);
        fprintf(out, "  %s\n", advice_for(origin->kind));
        finding_close(inspector, &notice);
    }
}

void registers_use(Inspector *inspector, Registers registers, uint32_t lanes, const char *use) {
    for (uint32_t i = 0; i < registers.count; i++) {
        Taint *taint = &inspector->taints[registers.items[i]];
        if (!(taint->unset & lanes))
            continue;
        blank_report(inspector, registers_blank(inspector, (Registers){&registers.items[i], 1}, lanes),
                     lowest_lane(taint->unset & lanes), use);
        taint->unset &= ~lanes;
    }
}

void blank_report_result(Inspector *inspector, Unset blank) {
    const Blank *origin = blank_at(inspector, blank);
    Notice notice;
    if (!finding_open(inspector, &notice, CHECK_UNSET, origin->party, 0))
        return;
    fprintf(notice.text.stream, "the host reads %s, where a kernel copied a value that was never set\n", origin->what);
    write_party(inspector, notice.text.stream, "copied", origin->party);
    fputs("  no kernel, copy or fill had written the global memory that it came from\n", notice.text.stream);
    notice.finding.spans_tasks = true;
    finding_close(inspector, &notice);
}
