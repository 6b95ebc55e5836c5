#include "query/searcher.h"

#include <stdlib.h>

static const pm_ranking chosen_ranking = {.function_word_weight = 0.1F,
                                          .feedback_records = 10,
                                          .feedback_terms = 40,
                                          .feedback_weight = 1};

int pm_searcher_open(pm_searcher **out, pm_store *store, pm_error *err)
{
    *out = NULL;
    pm_snapshot *snapshot;
    int rc = pm_snapshot_open(&snapshot, store, err);
    if (rc < 0)
        return rc;
    size_t segments = pm_snapshot_size(snapshot);
    pm_searcher *searcher = calloc(1, sizeof *searcher + segments * sizeof *searcher->bounders);
    if (!searcher) {
        pm_snapshot_release(snapshot);
        return pm_fail_memory(err);
    }
    searcher->references = 1;
    searcher->snapshot = snapshot;
    searcher->ranking = chosen_ranking;
    pthread_mutex_init(&searcher->building, NULL);
    pm_bm25_init(&searcher->model, snapshot->whole, PM_TITLE_WEIGHT);
    for (size_t i = 0; i < segments; i++)
        searcher->bounders[i] = pm_bounder_for(&searcher->model, pm_snapshot_segment(snapshot, i));
    *out = searcher;
    return 0;
}

pm_searcher *pm_searcher_retain(pm_searcher *searcher)
{
    atomic_fetch_add(&searcher->references, 1);
    return searcher;
}

static void free_classes(pm_class_tree *classes)
{
    if (classes)
        pm_class_tree_free(classes);
    free(classes);
}

void pm_searcher_release(pm_searcher *searcher)
{
    if (!searcher || atomic_fetch_sub(&searcher->references, 1) > 1)
        return;
    for (pm_view *view = searcher->views, *next; view; view = next) {
        next = view->next;
        pm_view_free(view);
    }
    pm_atlas_free(searcher->atlas);
    pm_grid_free(searcher->grid);
    free_classes(searcher->classes);
    pthread_mutex_destroy(&searcher->building);
    pm_snapshot_release(searcher->snapshot);
    free(searcher);
}

int pm_searcher_grid(const pm_grid **out, pm_searcher *searcher, pm_error *err)
{
    if ((*out = searcher->grid))
        return 0;
    pthread_mutex_lock(&searcher->building);
    pm_grid *grid = searcher->grid;
    int rc = grid ? 0 : pm_grid_build(&grid, searcher->snapshot, err);
    searcher->grid = grid;
    *out = grid;
    pthread_mutex_unlock(&searcher->building);
    return rc;
}

int pm_searcher_atlas(const pm_atlas **out, pm_searcher *searcher, pm_error *err)
{
    if ((*out = searcher->atlas))
        return 0;
    pthread_mutex_lock(&searcher->building);
    pm_atlas *atlas = searcher->atlas;
    int rc = atlas ? 0 : pm_atlas_build(&atlas, searcher->snapshot, err);
    searcher->atlas = atlas;
    *out = atlas;
    pthread_mutex_unlock(&searcher->building);
    return rc;
}

/* Threads that race each read the tree, and the first one's is kept. */
int pm_searcher_classes(const pm_class_tree **out, pm_searcher *searcher, pm_error *err)
{
    if ((*out = searcher->classes))
        return 0;
    pm_class_tree *read = calloc(1, sizeof *read);
    int rc = read ? pm_snapshot_read_classes(read, searcher->snapshot, err) : pm_fail_memory(err);
    pm_class_tree *none = NULL;
    if (rc < 0 || !atomic_compare_exchange_strong(&searcher->classes, &none, read))
        free_classes(read);
    *out = searcher->classes;
    return rc;
}

static pm_view *find_view(const pm_searcher *searcher, pm_slice field, pm_view_kind kind)
{
    pm_view *view = searcher->views;
    while (view && (view->kind != kind || !pm_slice_equal(pm_buffer_slice(&view->field), field)))
        view = view->next;
    return view;
}

int pm_searcher_view(const pm_view **out, pm_searcher *searcher, pm_slice field, pm_view_kind kind,
                     pm_error *err)
{
    if ((*out = find_view(searcher, field, kind)))
        return 0;
    const pm_class_tree *classes = NULL;
    int rc = kind == PM_VIEW_CLASSES ? pm_searcher_classes(&classes, searcher, err) : 0;
    if (rc < 0)
        return rc;
    pthread_mutex_lock(&searcher->building);
    pm_view *view = find_view(searcher, field, kind);
    if (!view && (rc = pm_view_build(&view, searcher->snapshot, field, kind, classes, err)) == 0) {
        view->next = searcher->views;
        searcher->views = view;
    }
    pthread_mutex_unlock(&searcher->building);
    *out = view;
    return rc;
}
