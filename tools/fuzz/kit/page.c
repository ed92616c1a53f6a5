#include "tools/fuzz/kit/page.h"

#include <libiberty/libiberty.h>

FILE *page_open(Page *page) {
    *page = (Page){0};
    page->stream = open_memstream(&page->text, &page->size);
    if (!page->stream)
        xmalloc_failed(BUFSIZ);
    return page->stream;
}

char *page_close(Task *task, Page *page) {
    if (fclose(page->stream) != 0)
        xmalloc_failed(page->size);
    return task_take(task, page->text);
}
