/* The tree of classes with its counts, and the values of `class` that are not in it. */
#include "library/library.h"
#include "text/characters.h"
#include "text/collation.h"

#include <stdlib.h>

typedef struct {
    pm_slice code, name;
    uint32_t number, parent; /* of the tree; PM_NO_CLASS for a mere value */
    uint64_t records;
    size_t key_at;
    pm_slice key; /* by which siblings are sorted */
} item;

typedef struct {
    pm_buffer items, keys;
    pm_folder folder;
    size_t text_size;
    pm_class_entry *next;
    char *strings;
} lister;

/* A range sorts by where it starts. */
static void add_item(lister *l, item added)
{
    const uint8_t *dash = memchr(added.code.data, '-', added.code.size);
    bool is_range =
        dash && added.number != PM_NO_CLASS && dash > added.code.data && pm_is_digit(dash[-1]);
    added.key_at = l->keys.size;
    pm_write_sort_key(&l->keys, &l->folder, pm_slice_of("class"),
                      is_range ? pm_slice_at(added.code.data, (size_t)(dash - added.code.data))
                               : added.code);
    added.key.size = l->keys.size - added.key_at;
    l->text_size += added.code.size + added.name.size + 2;
    pm_buffer_append(&l->items, &added, sizeof added);
}

/* The top comes first, then the children of each class in turn. */
static int by_parent_and_key(const void *a, const void *b)
{
    const item *left = a;
    const item *right = b;
    int order = PM_COMPARE(left->parent + 1, right->parent + 1);
    order = order ? order : pm_slice_compare(left->key, right->key);
    return order ? order : pm_slice_compare(left->code, right->code);
}

/* The records of each class and value, on every rank together. It starts as {0}. */
typedef struct {
    pm_interner codes;
    pm_buffer counts; /* uint64_t, by those */
    uint64_t unfiled;
} tally;

static int count_records(tally *t, const pm_snapshot *library, const pm_view *view, pm_error *err)
{
    pm_buffer all = {0};
    for (uint32_t rank = 1; rank <= pm_view_size(view); rank++) {
        pm_write_sized(&all, pm_view_key(view, rank));
        pm_write_varint(&all, pm_view_records(view, (pm_rank_run){rank, 1}));
    }
    int rc = pm_cluster_share(&all, library->cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&all)); rc == 0 && pm_reader_more(&in);) {
        uint32_t number = pm_intern(&t->codes, pm_read_sized(&in));
        if (number == PM_COUNT(uint64_t, &t->counts))
            PM_PUSH(uint64_t, &t->counts, 0);
        if (number < PM_COUNT(uint64_t, &t->counts))
            PM_ITEMS(uint64_t, &t->counts)[number] += pm_read_varint(&in);
        else
            rc = pm_fail_memory(err);
    }
    pm_buffer_free(&all);
    t->unfiled = pm_view_records(view, (pm_rank_run){0, 1});
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        const pm_segment_entry *segment = &pm_snapshot_segment(library, i)->entry;
        t->unfiled -= segment->all.records - segment->live.records;
    }
    return rc < 0 ? rc : pm_cluster_sum(&t->unfiled, 1, library->cluster, err);
}

static uint64_t records_of(const tally *t, pm_slice code)
{
    uint32_t number = pm_interner_find(&t->codes, code);
    return number < PM_COUNT(uint64_t, &t->counts) ? PM_ITEMS(uint64_t, &t->counts)[number] : 0;
}

static void list_items(lister *l, const pm_class_tree *tree, const tally *t)
{
    for (uint32_t i = 0; i < pm_class_count(tree); i++) {
        if (!pm_class_at(tree, i)->is_removed)
            add_item(l, (item){pm_class_code(tree, i), pm_class_name(tree, i), i,
                               pm_class_at(tree, i)->parent,
                               .records = records_of(t, pm_class_code(tree, i))});
    }
    for (uint32_t i = 0; i < pm_interner_count(&t->codes); i++) {
        pm_slice value = pm_interner_string(&t->codes, i);
        if (records_of(t, value) > 0 && pm_class_find(tree, value) == PM_NO_CLASS)
            add_item(l, (item){value, pm_slice_of(NULL), PM_NO_CLASS, PM_NO_CLASS,
                               .records = records_of(t, value)});
    }
    for (size_t i = 0; !l->keys.failed && i < PM_COUNT(item, &l->items); i++) {
        item *each = PM_ITEMS(item, &l->items) + i;
        each->key.data = pm_buffer_slice(&l->keys).data + each->key_at;
    }
    if (!l->keys.failed)
        pm_buffer_sort(&l->items, sizeof(item), by_parent_and_key);
}

static void put_children(lister *l, uint32_t parent, const char *parent_code, unsigned depth)
{
    const item *items = PM_ITEMS(item, &l->items);
    size_t count = PM_COUNT(item, &l->items);
    size_t at = 0;
    for (size_t end = count; at < end;) {
        size_t middle = (at + end) / 2;
        if (items[middle].parent + 1 < parent + 1)
            at = middle + 1;
        else
            end = middle;
    }
    for (; at < count && items[at].parent == parent; at++) {
        const char *code = pm_copy_string(&l->strings, items[at].code);
        *l->next++ =
            (pm_class_entry){{code, pm_copy_string(&l->strings, items[at].name), parent_code},
                             depth,
                             items[at].number != PM_NO_CLASS,
                             items[at].records};
        if (items[at].number != PM_NO_CLASS)
            put_children(l, items[at].number, code, depth + 1);
    }
}

static pm_classes *list_classes(const pm_class_tree *tree, const tally *t)
{
    lister l = {0};
    list_items(&l, tree, t);
    size_t count = PM_COUNT(item, &l.items);
    pm_classes *classes = l.items.failed || l.keys.failed
                              ? NULL
                              : malloc(sizeof *classes + count * sizeof *l.next + l.text_size);
    if (classes) {
        pm_class_entry *entries = l.next = (pm_class_entry *)(classes + 1);
        l.strings = (char *)(entries + count);
        put_children(&l, PM_NO_CLASS, NULL, 0);
        *classes = (pm_classes){entries, (size_t)(l.next - entries), t->unfiled};
    }
    pm_folder_free(&l.folder);
    PM_FREE_BUFFERS(&l.items, &l.keys);
    return classes;
}

int pm_class_list(pm_classes **out, pm_library *lib, pm_error *err)
{
    *out = NULL;
    pm_searcher *searcher = pm_library_searcher(lib);
    const pm_view *view;
    int rc = pm_searcher_view(&view, searcher, pm_slice_of("class"), PM_VIEW_CLASSES, err);
    tally t = {0};
    if (rc == 0)
        rc = count_records(&t, searcher->snapshot, view, err);
    if ((rc = pm_cluster_conclude(lib->cluster, rc, err)) == 0 &&
        !(*out = list_classes(view->classes, &t)))
        rc = pm_fail_memory(err);
    pm_interner_free(&t.codes);
    pm_buffer_free(&t.counts);
    pm_searcher_release(searcher);
    return rc;
}

void pm_classes_free(pm_classes *classes)
{
    free(classes);
}
