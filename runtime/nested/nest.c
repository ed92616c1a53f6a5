#include "runtime/nested/nest.h"

#include <search.h>
#include <stdlib.h>

static int compare_items(const void *left, const void *right) {
    const Item *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->key > b->key) - (a->key < b->key);
}

static void free_item(void *any) {
    Item *item = any;
    if (item->kind == ITEM_EVENT)
        mark_release(item->mark);
    if (item->kind == ITEM_BUFFER)
        memory_free(item->buffer.memory, item->key, ORIGIN_MODULE);
    free(item);
}

Nest *nest_new(void) {
    Nest *nest = malloc(sizeof *nest);
    if (nest)
        *nest = (Nest){PTHREAD_MUTEX_INITIALIZER};
    return nest;
}

void nest_free(Nest *nest) {
    if (nest)
        tdestroy(nest->items, free_item);
    free(nest);
}

Item *nest_find(Nest *nest, ItemKind kind, uint64_t key) {
    Item *const *found = tfind(&(Item){kind, key}, &nest->items, compare_items);
    return found ? *found : NULL;
}

Item *nest_get(Nest *nest, ItemKind kind, uint64_t key) {
    Item *item = nest_find(nest, kind, key);
    if (item || !(item = calloc(1, sizeof *item)))
        return item;
    item->kind = kind;
    item->key = key;
    if (tsearch(item, &nest->items, compare_items))
        return item;
    free(item);
    return NULL;
}

void nest_remove(Nest *nest, Item *item) {
    tdelete(item, &nest->items, compare_items);
    free_item(item);
}
