#include "tools/reduce/edits.h"

#include <libiberty/hashtab.h>
#include <string.h>

#include "tools/reduce/units.h"
#include "tools/support/draft.h"

typedef struct Renaming {
    Name from, to; /* the first is the key */
} Renaming;

typedef struct Editor {
    FILE *stream;
    htab_t renamings;
    const char *text;
    bool *is_cut; /* for each character; only partners are marked */
} Editor;

static hashval_t name_hash(const void *entry) {
    const Name *name = entry;
    return iterative_hash(name->text, name->length, 0);
}

static int names_equal(const void *first, const void *second) {
    const Name *a = first, *b = second;
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static Name name_now(const Editor *editor, Name name) {
    const Renaming *renaming = htab_elements(editor->renamings) ? htab_find(editor->renamings, &name) : NULL;
    return renaming ? renaming->to : name;
}

static void text_copy(const Editor *editor, const char *at, const char *end) {
    while (at < end) {
        size_t length = name_length(at);
        Name name = length ? name_now(editor, (Name){at, length}) : (Name){at, !editor->is_cut[at - editor->text]};
        fwrite_unlocked(name.text, 1, name.length, editor->stream);
        at += length ? length : 1;
    }
}

const char *edits_apply(Task *task, const char *text, Edits edits) {
    Draft draft;
    size_t size = strlen(text);
    Editor editor = {draft_open(&draft), htab_create(edits.count, name_hash, names_equal, NULL), text,
                     task_alloc(task, size + 1, sizeof(bool))};
    const char *at = text;
    for (const Edit *edit = edits.items; edit && edit < edits.items + edits.count; edit++) {
        text_copy(&editor, at, edit->start);
        at = edit->end > at ? edit->end : at;
        if (edit->leaves_space)
            fputc(' ', editor.stream);
        if (edit->partner)
            editor.is_cut[edit->partner - text] = true;
        if (edit->old_name.length) {
            Renaming *renaming = task_alloc(task, 1, sizeof *renaming);
            *renaming = (Renaming){edit->old_name, name_now(&editor, edit->new_name)};
            *htab_find_slot(editor.renamings, renaming, INSERT) = renaming;
        }
    }
    text_copy(&editor, at, text + size);
    htab_delete(editor.renamings);
    return draft_close(task, &draft);
}
