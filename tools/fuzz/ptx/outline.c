#include "tools/fuzz/ptx/outline.h"

#include <stdlib.h>

#include "tools/support/draft.h"
#include "tools/support/text.h"

const ClassInfo CLASSES[CLASS_COUNT] = {{"p", "pred", 1}, {"h", "b16", 16}, {"r", "b32", 32}, {"rd", "b64", 64}};

Class class_of_bits(unsigned bits) {
    return bits == 1 ? CLASS_PRED : bits <= 16 ? CLASS_16 : bits <= 32 ? CLASS_32 : CLASS_64;
}

void *list_grow(Task *task, void *items, size_t count, size_t *capacity, size_t size) {
    enum { FIRST_CAPACITY = 64 };
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : FIRST_CAPACITY;
    void *grown = task_alloc(task, *capacity, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

static bool piece_is_shown(const Outline *outline, uint32_t piece) {
    return outline->pieces.items[piece].presence == PIECE_WHOLE;
}

/* The register that the text after a `%` names, if it is one of the outline's. */
static bool register_parse(const char *text, Class *class, size_t *number) {
    size_t length = strspn(text, "dhpr");
    if (text[length] < '0' || text[length] > '9')
        return false;
    *class = length == 2 ? CLASS_64 : *text == 'p' ? CLASS_PRED : *text == 'h' ? CLASS_16 : CLASS_32;
    *number = strtoul(text + length, NULL, 10);
    return true;
}

/* What a function's lines need before them. */
typedef struct Needs {
    size_t counts[CLASS_COUNT];
    bool *is_orphan[CLASS_COUNT];
} Needs;

static bool needs_note(const Outline *outline, const char *text, Needs *needs) {
    Class class = CLASS_PRED;
    size_t number = 0;
    for (const char *sign = strchr(text, '%'); sign; sign = strchr(sign + 1, '%')) {
        if (!register_parse(sign + 1, &class, &number))
            continue;
        const Register *used = &outline->registers[class].items[number];
        needs->counts[class] = number < needs->counts[class] ? needs->counts[class] : number + 1;
        needs->is_orphan[class][number] = !piece_is_shown(outline, used->piece);
        if (needs->is_orphan[class][number] && !used->is_free)
            return false;
    }
    return true;
}

static bool registers_render(Task *task, FILE *stream, const Outline *outline, const Line *head) {
    Needs needs = {0};
    for (Class class = 0; class < CLASS_COUNT; class += 1)
        needs.is_orphan[class] = task_alloc(task, outline->registers[class].count, sizeof(bool));
    const Line *end = outline->lines.items + outline->lines.count;
    for (const Line *line = head + 1; line < end && line->place != PLACE_HEAD; line++)
        if (piece_is_shown(outline, line->piece) && !needs_note(outline, line->text, &needs))
            return false;
    for (Class class = 0; class < CLASS_COUNT; class += 1)
        if (needs.counts[class])
            fprintf(stream, "    .reg .%s %%%s<%zu>;\n", CLASSES[class].type, CLASSES[class].prefix,
                    needs.counts[class]);
    for (Class class = 0; class < CLASS_COUNT; class += 1)
        for (size_t number = 0; number < needs.counts[class]; number++)
            if (needs.is_orphan[class][number])
                fprintf(stream, "    mov.%s %%%s%zu, 1;\n", CLASSES[class].type, CLASSES[class].prefix, number);
    return true;
}

static bool lines_render(Task *task, FILE *stream, const Outline *outline, bool wants_variables) {
    for (const Line *line = outline->lines.items; line && line < outline->lines.items + outline->lines.count; line++) {
        if (!piece_is_shown(outline, line->piece) || (line->place == PLACE_MODULE) != wants_variables)
            continue;
        fputs_unlocked(line->text, stream);
        fputc_unlocked('\n', stream);
        if (line->place == PLACE_HEAD && !registers_render(task, stream, outline, line))
            return false;
    }
    return true;
}

const char *outline_render(Task *task, const Outline *outline) {
    Draft draft;
    FILE *stream = draft_open(&draft);
    bool is_whole = lines_render(task, stream, outline, true) && lines_render(task, stream, outline, false);
    const char *text = draft_close(task, &draft);
    return is_whole ? text : NULL;
}

static Outline *outline_copy(Task *task, const Outline *outline) {
    Outline *copy = task_alloc(task, 1, sizeof *copy);
    *copy = *outline;
    copy->pieces.items = task_alloc(task, outline->pieces.count, sizeof(Piece));
    memcpy(copy->pieces.items, outline->pieces.items, outline->pieces.count * sizeof(Piece));
    return copy;
}

static const Outline *outline_drop(Task *task, const Outline *outline, const uint32_t *pieces, size_t count) {
    Outline *copy = outline_copy(task, outline);
    Piece *all = copy->pieces.items;
    for (size_t i = 0; i < count; i++)
        all[pieces[i]].presence = PIECE_DROPPED;
    for (size_t i = 1; i < copy->pieces.count; i++)
        if (all[all[i].parent].presence == PIECE_DROPPED)
            all[i].presence = PIECE_DROPPED;
    return copy;
}

static const Outline *outline_unwrap(Task *task, const Outline *outline, uint32_t piece) {
    if (outline->pieces.items[piece].is_sealed)
        return NULL;
    Outline *copy = outline_copy(task, outline);
    copy->pieces.items[piece].presence = PIECE_UNWRAPPED;
    return copy;
}

/* Runs of pieces go first, halving in length, and each length from the end, since later pieces use earlier ones. */
const Outline *outline_shrink(Task *task, const Outline *outline, size_t index, bool *is_past_end) {
    uint32_t *whole = task_alloc(task, outline->pieces.count, sizeof *whole);
    size_t count = 0;
    for (uint32_t piece = 1; piece < outline->pieces.count; piece++)
        if (piece_is_shown(outline, piece))
            whole[count++] = piece;
    for (size_t length = (count + 1) / 2; length > 0; length /= 2) {
        if (index < count / length)
            return outline_drop(task, outline, whole + count - (index + 1) * length, length);
        index -= count / length;
    }
    *is_past_end = index >= count;
    return *is_past_end ? NULL : outline_unwrap(task, outline, whole[index]);
}

const char *outline_traits(Task *task, const Outline *outline) {
    const char *traits = " ";
    for (uint32_t piece = 0; piece < outline->pieces.count; piece++) {
        const char *trait = outline->pieces.items[piece].trait;
        if (trait && piece_is_shown(outline, piece) && !strstr(traits, task_format(task, " %s ", trait)))
            traits = task_format(task, "%s%s ", traits, trait);
    }
    return text_trim(task_format(task, "%s", traits));
}
