/* A kernel's profile, for a person. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/profile/profile.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

static const double HOT_SHARE = 0.1, WARM_SHARE = 0.03;

const char *time_text(Task *task, uint64_t nanoseconds) {
    double time = (double)nanoseconds;
    return time < 1e6 ? task_format(task, "%.1f us", time / 1e3) : task_format(task, "%.2f ms", time / 1e6);
}

static const char *triple_text(Task *task, json_object *triple) {
    uint64_t sizes[3];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = json_object_get_uint64(json_object_array_get_idx(triple, i));
    return task_format(task, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", sizes[0], sizes[1], sizes[2]);
}

static const char *source_place(Task *task, json_object *source) {
    return task_format(task, "%s:%" PRIu64, basename(text_of(source, "file")), count_of(source, "line"));
}

static const char *source_text(Sources *sources, json_object *source) {
    const char *text = sources_line(sources, text_of(source, "file"), (uint32_t)count_of(source, "line"));
    return text ? text : "";
}

static void advice_print(Task *task, FILE *out, json_object *kernel, Sources *sources) {
    json_object *list = member(kernel, "advice");
    if (json_object_array_length(list) == 0)
        terminal_print(out, STYLE_GOOD, "\nNo line wastes as much as 2%% of the estimated cost.\n");
    else
        terminal_print(out, STYLE_BOLD, "\nWhere to look first, by estimated share of the cost\n");
    EACH_ELEMENT (advice, list) {
        json_object *source = member(advice, "source");
        terminal_print(out, STYLE_WARNING, "%4.0f%%", 100 * json_object_get_double(member(advice, "estimated_share")));
        if (source)
            fprintf(out, "  %s: %s\n", source_place(task, source), source_text(sources, source));
        else
            fprintf(out, "  %s:%" PRIu64 ": %s\n", basename(text_of(kernel, "file")), count_of(advice, "line"),
                    text_of(advice, "text"));
        fprintf(out, "       %s\n", text_of(advice, "problem"));
        terminal_print(out, STYLE_NOTE, "       try: %s\n", text_of(advice, "remedy"));
    }
}

typedef struct Part {
    const char *name;
    uint64_t count;
} Part;

static int by_falling_count(const void *a, const void *b) {
    const Part *first = a, *second = b;
    return first->count != second->count ? (first->count < second->count ? 1 : -1) : strcmp(first->name, second->name);
}

static const char *mix_text(Task *task, json_object *mix, uint64_t total) {
    Part *parts = task_alloc(task, (size_t)json_object_object_length(mix) + 1, sizeof *parts);
    size_t count = 0;
    json_object_object_foreach (mix, name, value)
        parts[count++] = (Part){name, json_object_get_uint64(value)};
    qsort(parts, count, sizeof *parts, by_falling_count);
    const char *text = NULL;
    for (size_t i = 0; i < count; i++)
        text = task_join(task, text,
                         task_format(task, "%s %.1f%%", parts[i].name, 100 * (double)parts[i].count / (double)total));
    return text ? text : "none";
}

static void occupancy_print(FILE *out, json_object *occupancy) {
    const char *limit = text_of(occupancy, "limited_by");
    fprintf(out,
            "  occupancy     %.0f%%: %" PRIu64 " warps in %" PRIu64
            " block%s a multiprocessor, limited by %s (registers are not counted)\n",
            100 * ratio_of(occupancy, "warps", "most_warps"), count_of(occupancy, "warps"),
            count_of(occupancy, "blocks"), plural(count_of(occupancy, "blocks")),
            text_equals(limit, "grid")     ? "the size of the grid"
            : text_equals(limit, "blocks") ? "the most blocks that it holds"
            : text_equals(limit, "warps")  ? "the most warps that it holds"
                                           : limit);
}

static void totals_print(Task *task, FILE *out, json_object *kernel) {
    json_object *total = member(kernel, "total");
    terminal_print(out, STYLE_BOLD, "\nTotals, which are exact\n");
    fprintf(out, "  instructions  %" PRIu64 " by warps, with %.1f of 32 lanes active; %" PRIu64 " divergent branches\n",
            count_of(total, "executions"), ratio_of(total, "active_lanes", "executions"),
            count_of(total, "divergent_branches"));
    fprintf(out, "  mix           %s\n", mix_text(task, member(kernel, "mix"), count_of(total, "executions")));
    if (count_of(total, "global_requests"))
        fprintf(out, "  global        %" PRIu64 " requests, %" PRIu64 " sectors (at best %" PRIu64 ")\n",
                count_of(total, "global_requests"), count_of(total, "sectors"), count_of(total, "ideal_sectors"));
    if (count_of(total, "shared_requests"))
        fprintf(out, "  shared        %" PRIu64 " requests, %" PRIu64 " bank conflicts\n",
                count_of(total, "shared_requests"), count_of(total, "bank_conflicts"));
    if (count_of(total, "atomic_requests"))
        fprintf(out, "  atomic        %" PRIu64 " requests, %" PRIu64 " lanes queued\n",
                count_of(total, "atomic_requests"), count_of(total, "atomic_conflicts"));
    if (count_of(total, "barrier_waits"))
        fprintf(out, "  barriers      %" PRIu64 " instructions of waiting\n", count_of(total, "barrier_waits"));
    occupancy_print(out, member(kernel, "occupancy"));
}

void kernel_print_summary(Task *task, FILE *out, json_object *kernel, Sources *sources) {
    uint64_t launches = count_of(kernel, "launches"), time = count_of(kernel, "estimated_ns");
    terminal_print(out, STYLE_BOLD, "%s<<<%s, %s>>>", text_of(kernel, "name"),
                   triple_text(task, member(kernel, "grid")), triple_text(task, member(kernel, "block")));
    if (launches > 1)
        fprintf(out, ", %" PRIu64 " launches", launches);
    fprintf(out, "%s%s\n", time ? ", estimated at " : "", time ? time_text(task, time) : "");
    advice_print(task, out, kernel, sources);
    totals_print(task, out, kernel);
}

static const char *cell(Task *task, json_object *line, const char *key, const char *unit) {
    if (unit)
        return count_of(line, unit) ? task_format(task, "%.1f", ratio_of(line, key, unit)) : "";
    return count_of(line, key) ? task_format(task, "%" PRIu64, count_of(line, key)) : "";
}

#define COLUMNS "%10s %5s %7s %7s %9s %7s %7s"

static void heading_print(FILE *out, const char *title) {
    terminal_print(out, STYLE_BOLD, "\n%6s " COLUMNS "  %s\n", "~cost", "executions", "lanes", "splits", "sec/req",
                   "conflicts", "waits", "queued", title);
}

static void row_print(Task *task, FILE *out, json_object *kernel, json_object *line, const char *place,
                      const char *text) {
    double share = share_of(kernel, line, "cycles");
    terminal_print(out,
                   share >= HOT_SHARE    ? STYLE_ERROR
                   : share >= WARM_SHARE ? STYLE_WARNING
                                         : STYLE_DIM,
                   "%5.1f%%", 100 * share);
    fprintf(out, " " COLUMNS "  %s  %s\n", cell(task, line, "executions", NULL),
            cell(task, line, "active_lanes", "executions"), cell(task, line, "divergent_branches", NULL),
            cell(task, line, "sectors", "global_requests"), cell(task, line, "bank_conflicts", NULL),
            cell(task, line, "barrier_waits", NULL), cell(task, line, "atomic_conflicts", NULL), place, text);
}

void kernel_print_listing(Task *task, FILE *out, json_object *kernel, Sources *sources) {
    if (json_object_array_length(member(kernel, "source_lines")))
        heading_print(out, "source");
    EACH_ELEMENT (line, member(kernel, "source_lines")) {
        json_object *source = member(line, "source");
        row_print(task, out, kernel, line, source_place(task, source), source_text(sources, source));
    }
    const char *function = NULL;
    EACH_ELEMENT (line, member(kernel, "lines")) {
        if (!function || !text_equals(function, text_of(line, "function")))
            heading_print(out, task_format(task, "PTX of %s", text_of(line, "function")));
        function = text_of(line, "function");
        row_print(task, out, kernel, line, task_format(task, "%4" PRIu64, count_of(line, "line")),
                  text_of(line, "text"));
    }
    terminal_print(
        out, STYLE_DIM,
        "\nCosts and times are estimates; the other columns are exact. Lines that never ran are left out.\n");
}
