#include "vm/check/state.h"

static uint64_t line_count(const Shadow *shadow) {
    Region region = shadow->region;
    return ((region.base + region.size) >> LINE_SHIFT) - (region.base >> LINE_SHIFT) + 1;
}

static uint64_t page_count(const Shadow *shadow) {
    return (line_count(shadow) + PAGE_LINES - 1) / PAGE_LINES;
}

static size_t lines_in_page(const Shadow *shadow, uint64_t page) {
    uint64_t rest = line_count(shadow) - page * PAGE_LINES;
    return rest < PAGE_LINES ? rest : PAGE_LINES;
}

void shadow_init(Inspector *inspector, Shadow *shadow, Region region, Unset first_state) {
    Shadow made = {region, .tracks_values = true, .first_state = first_state};
    made.pages = inspector_zeroed(inspector, page_count(&made), sizeof(Line *));
    *shadow = made;
}

Line *shadow_add_page(Inspector *inspector, Shadow *shadow, uint64_t page) {
    size_t count = lines_in_page(shadow, page);
    Line *lines = inspector_alloc(inspector, count * sizeof *lines);
    for (size_t i = 0; i < count; i++)
        lines[i] = (Line){{{shadow->claimer}}, .state = shadow->first_state};
    shadow->pages_made++;
    inspector->shadow_growth++;
    return shadow->pages[page] = lines;
}

void shadow_reset(Shadow *shadow) {
    for (uint64_t page = 0; shadow->pages_made; page++) {
        Line *lines = shadow->pages[page];
        if (!lines)
            continue;
        for (size_t i = 0, count = lines_in_page(shadow, page); i < count; i++) {
            free(lines[i].cells);
            free(lines[i].states);
        }
        free(lines);
        shadow->pages[page] = NULL;
        shadow->pages_made--;
    }
}

void shadow_release(Shadow *shadow) {
    shadow_reset(shadow);
    free(shadow->pages);
}

void shadow_copy_states(Inspector *inspector, Shadow *to, const Shadow *from) {
    shadow_reset(to);
    for (uint64_t page = 0; page < page_count(from); page++) {
        const Line *old = from->pages[page];
        Line *lines = old ? shadow_add_page(inspector, to, page) : NULL;
        for (size_t i = 0; old && i < lines_in_page(from, page); i++) {
            lines[i] = (Line){.state = old[i].state, .unset_count = old[i].unset_count};
            if (old[i].states)
                lines[i].states = memcpy(inspector_alloc(inspector, LINE_BYTES * sizeof(Unset)), old[i].states,
                                         LINE_BYTES * sizeof(Unset));
        }
    }
}

static void line_set_all(Line *line, Unset state) {
    free(line->states);
    line->states = NULL;
    line->state = state;
}

void line_set_states(Inspector *inspector, Line *line, unsigned offset, unsigned size, Unset state) {
    if (size == LINE_BYTES || (!line->states && line->state == state)) {
        line_set_all(line, state);
        return;
    }
    if (!line->states) {
        line->states = inspector_alloc(inspector, LINE_BYTES * sizeof(Unset));
        for (unsigned i = 0; i < LINE_BYTES; i++)
            line->states[i] = line->state;
        line->unset_count = line->state ? LINE_BYTES : 0;
        line->state = NEVER_WRITTEN;
    }
    unsigned count = line->unset_count + (state ? size : 0);
    for (Unset *at = line->states + offset, *end = at + size; at < end; at++) {
        count -= *at != 0;
        *at = state;
    }
    line->unset_count = (uint8_t)count;
    if (!count)
        line_set_all(line, 0);
}

static unsigned stamp_stride(Stamp stamp) {
    return stamp >> STAMP_STRIDE & LINE_SHIFT;
}

/* Gives each cell the thread that had its bytes. */
static void spread_whole(const Cell *whole, Cell *cells, unsigned grain) {
    for (size_t i = 0; i < (size_t)LINE_BYTES >> grain; i++)
        cells[i] = *whole;
    for (unsigned slot = 0; slot < CELL_SLOTS; slot++) {
        unsigned stride = stamp_stride(whole->stamps[slot]);
        Stamp first = whole->stamps[slot] & ~((Stamp)LINE_SHIFT << STAMP_STRIDE);
        for (size_t i = 0; first && i < (size_t)LINE_BYTES >> grain; i++)
            cells[i].stamps[slot] = first + ((Stamp)(i << grain >> stride) << STAMP_THREAD);
    }
}

void line_split(Inspector *inspector, Line *line, unsigned grain) {
    for (unsigned slot = 0; !line->cells && slot < CELL_SLOTS; slot++)
        if (line->whole.stamps[slot] && stamp_stride(line->whole.stamps[slot]) < grain)
            grain = stamp_stride(line->whole.stamps[slot]);
    size_t count = (size_t)LINE_BYTES >> grain;
    Cell *cells = inspector_alloc(inspector, count * sizeof *cells);
    if (!line->cells)
        spread_whole(&line->whole, cells, grain);
    for (size_t i = 0; line->cells && i < count; i++)
        cells[i] = line->cells[i << grain >> line->grain];
    free(line->cells);
    line->cells = cells;
    line->grain = (uint8_t)grain;
}
