#include "tools/support/draft.h"

#include <libiberty/libiberty.h>

FILE *draft_open(Draft *draft) {
    *draft = (Draft){0};
    draft->stream = open_memstream(&draft->text, &draft->size);
    if (!draft->stream)
        xmalloc_failed(BUFSIZ);
    return draft->stream;
}

char *draft_close(Task *task, Draft *draft) {
    if (fclose(draft->stream) != 0)
        xmalloc_failed(draft->size);
    return task_take(task, draft->text);
}
