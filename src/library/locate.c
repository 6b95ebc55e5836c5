/* Where a word stands in the text of each record. */
#include "library/library.h"
#include "query/phrase.h"
#include "query/rank.h"
#include "team/funnel.h"

typedef struct {
    const pm_plan *plan;
    pm_phrase *phrase;
    pm_strings ids;
    bool lists_all;
    size_t records_left;
    pm_buffer key, places;
    pm_occurrence_fn take;
    void *context;
} locator;

/* The values of a field lie together, and its words are numbered on through them. */
static uint64_t number_in_field(pm_layout *values, uint64_t *words_before, uint32_t field,
                                uint32_t position)
{
    while (position >= values->end) {
        *words_before += values->field == field ? values->end - values->first : 0;
        if (!pm_layout_next(values))
            break;
    }
    return *words_before + position - values->first + 1;
}

/* `places` are the id of a record, with its NUL, and the numbers of the word there. */
static int report_places(void *context, pm_slice key, pm_slice places, pm_error *err)
{
    (void)key;
    locator *l = context;
    pm_reader in = pm_reader_of(places);
    const char *id = (const char *)pm_read_sized(&in).data;
    while (l->records_left > 0 && pm_reader_more(&in)) {
        if (l->take(
                &(pm_occurrence){(const char *)l->plan->query->text.data, id, pm_read_varint(&in)},
                l->context))
            return pm_fail(err, PM_ECANCELED, "the listing was cancelled");
    }
    l->records_left -= l->records_left > 0;
    return 0;
}

static int find_places(locator *l, pm_hit hit, pm_error *err)
{
    const pm_plan *plan = l->plan;
    const pm_leaf *leaf = pm_query_leaf(plan->query, 0);
    const pm_segment *segment = pm_plan_segment(plan, hit.segment);
    uint32_t field = pm_leaf_field(plan->query, leaf, segment);
    bool found = pm_phrase_open(l->phrase, segment, field, pm_plan_list(plan, 0, hit.segment),
                                plan->segment_count,
                                pm_plan_list(plan, leaf->term_count - 1, hit.segment)) &&
                 pm_phrase_find(l->phrase, &hit.doc, NULL, 1, false);
    uint32_t count = found ? pm_phrase_tally(l->phrase, 0, hit.doc, false) >> 1 : 0;
    pm_strings_open(&l->ids, &segment->rows.ids);
    pm_layout values = pm_rows_layout(&l->ids, hit.doc);
    l->ids.spelling[l->ids.text.size] = '\0';
    l->key.size = l->places.size = 0;
    pm_write_order_key(&l->key, pm_rows_order(&segment->rows, hit.doc));
    pm_write_sized(&l->places, pm_slice_at(l->ids.spelling, l->ids.text.size + 1));
    uint64_t words_before = 0;
    for (uint32_t i = 0; i < (l->lists_all ? count : PM_MIN(count, 1)); i++)
        pm_write_varint(&l->places, number_in_field(&values, &words_before, field,
                                                    PM_ITEMS(uint32_t, &l->phrase->starts)[i]));
    return l->key.failed || l->places.failed ? pm_fail_memory(err)
                                             : pm_snapshot_status(plan->searcher->snapshot, err);
}

static int report_hits(locator *l, const pm_buffer *hits, pm_error *err)
{
    pm_funnel funnel;
    int rc = pm_funnel_open(&funnel, l->plan->searcher->snapshot->cluster, report_places, l, err);
    for (size_t i = 0; rc == 0 && i < PM_COUNT(pm_hit, hits); i++) {
        if ((rc = find_places(l, PM_ITEMS(pm_hit, hits)[i], err)) == 0)
            rc = pm_funnel_put(&funnel, pm_buffer_slice(&l->key), pm_buffer_slice(&l->places), err);
    }
    PM_FREE_BUFFERS(&l->key, &l->places);
    return pm_funnel_close(&funnel, rc, err);
}

/* Without weights every record ties, and so they come in load order. */
static int locate(locator *l, const pm_plan *plan, size_t limit, pm_crew *crew, pm_error *err)
{
    pm_top_hits top = {{.limit = limit ? limit : PM_ALL_HITS}, .library = plan->searcher->snapshot};
    l->plan = plan;
    l->records_left = top.threshold.limit;
    l->phrase = pm_phrase_new(plan->query, pm_query_leaf(plan->query, 0));
    int rc = l->phrase ? pm_rank(&top, plan, crew, err) : pm_fail_memory(err);
    if (rc == 0)
        rc = report_hits(l, &top.hits, err);
    pm_top_hits_free(&top);
    return !pm_phrase_free(l->phrase) && rc == 0 ? pm_fail_memory(err) : rc;
}

int pm_locate(pm_library *lib, const char *word, const pm_locate_options *opts,
              pm_occurrence_fn take, void *context, pm_error *err)
{
    pm_locate_options options;
    pm_query query = {0};
    pm_plan plan = {0};
    pm_searcher *searcher = pm_library_searcher(lib);
    pm_crew *crew = pm_library_begin_search(lib);
    int rc = pm_copy_options(&options, sizeof options, opts, err);
    if (rc == 0)
        rc = pm_query_of_phrase(&query, word, "text", searcher->snapshot, err);
    if (rc == 0)
        rc = pm_plan_make(&plan, &query, searcher, false, crew, err);
    if (rc == 0 && pm_query_leaf_count(&query) > 0) {
        locator l = {.lists_all = options.flags & PM_LOCATE_ALL, .take = take, .context = context};
        rc = locate(&l, &plan, options.limit, crew, err);
    }
    if (rc == 0)
        rc = pm_snapshot_status(searcher->snapshot, err);
    pm_plan_free(&plan);
    pm_query_free(&query);
    pm_library_end_search(lib);
    pm_searcher_release(searcher);
    return pm_cluster_conclude(lib->cluster, rc, err);
}
