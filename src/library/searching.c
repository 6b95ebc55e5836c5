/* The public face of query/. */
#include "library/library.h"
#include "query/execute.h"
#include "query/snippet.h"

#include <stdlib.h>

enum { DEFAULT_LIMIT = 10 };

struct pm_hits {
    pm_snapshot *snapshot;
    pm_query query;
    pm_top_hits top;
    pm_buffer ids;       /* each ends with NUL */
    pm_buffer id_starts; /* size_t */
    const char *hint;
};

/* A search from its text to its plan. */
typedef struct {
    pm_search_options options;
    pm_bm25 model;
    pm_plan plan;
} preparation;

static int prepare(preparation *p, pm_hits *hits, pm_library *lib, const char *text,
                   const pm_search_options *opts, pm_error *err)
{
    p->plan = (pm_plan){0};
    hits->snapshot = pm_library_snapshot(lib, &p->model);
    int rc = pm_copy_options(&p->options, sizeof p->options, opts, err);
    if (rc == 0)
        rc = pm_query_parse(&hits->query, text, p->options.flags & PM_SEARCH_PLAIN, hits->snapshot,
                            err);
    return rc < 0 ? rc : pm_plan_make(&p->plan, &hits->query, hits->snapshot, &p->model, err);
}

static const pm_hit *hit_at(const pm_hits *hits, size_t i)
{
    return i < pm_hits_size(hits) ? PM_ITEMS(pm_hit, &hits->top.hits) + i : NULL;
}

static int fetch_ids(pm_hits *hits, pm_error *err)
{
    for (size_t i = 0; i < pm_hits_size(hits); i++) {
        const pm_hit *hit = hit_at(hits, i);
        pm_strings ids;
        pm_strings_open(&ids, &pm_snapshot_segment(hits->snapshot, hit->segment)->rows.ids);
        pm_strings_seek(&ids, hit->doc);
        PM_PUSH(size_t, &hits->id_starts, hits->ids.size);
        pm_write_bytes(&hits->ids, ids.text);
        PM_PUSH(char, &hits->ids, '\0');
    }
    if (hits->ids.failed || hits->id_starts.failed)
        return pm_fail_memory(err);
    return pm_snapshot_status(hits->snapshot, err);
}

int pm_search(pm_hits **out, pm_library *lib, const char *query, const pm_search_options *opts,
              pm_error *err)
{
    *out = NULL;
    pm_hits *hits = calloc(1, sizeof *hits);
    if (!hits)
        return pm_fail_memory(err);
    preparation p;
    int rc = prepare(&p, hits, lib, query, opts, err);
    hits->top.limit = p.options.limit ? p.options.limit : DEFAULT_LIMIT;
    if (rc == 0)
        rc = pm_execute_search(&hits->top, &p.plan, err);
    pm_plan_free(&p.plan);
    pm_top_hits_sort(&hits->top);
    if (rc == 0)
        rc = fetch_ids(hits, err);
    if (rc < 0) {
        pm_hits_free(hits);
        return rc;
    }
    hits->hint = hits->query.hint.size ? pm_buffer_string(&hits->query.hint) : NULL;
    *out = hits;
    return 0;
}

int pm_count(uint64_t *out, pm_library *lib, const char *query, const pm_search_options *opts,
             pm_error *err)
{
    pm_hits *none = calloc(1, sizeof *none);
    if (!none)
        return pm_fail_memory(err);
    preparation p;
    uint64_t count = 0;
    int rc = prepare(&p, none, lib, query, opts, err);
    if (rc == 0)
        rc = pm_execute_count(&count, &p.plan, err);
    *out = rc == 0 ? count : 0;
    pm_plan_free(&p.plan);
    pm_hits_free(none);
    return rc;
}

size_t pm_hits_size(const pm_hits *hits)
{
    return PM_COUNT(pm_hit, &hits->top.hits);
}

const char *pm_hits_id(const pm_hits *hits, size_t i)
{
    return hit_at(hits, i) ? PM_ITEMS(char, &hits->ids) + PM_ITEMS(size_t, &hits->id_starts)[i]
                           : NULL;
}

float pm_hits_score(const pm_hits *hits, size_t i)
{
    return hit_at(hits, i) ? hit_at(hits, i)->score : 0;
}

const char *pm_hits_hint(const pm_hits *hits)
{
    return hits->hint;
}

int pm_hits_record(pm_record **out, const pm_hits *hits, size_t i, pm_error *err)
{
    *out = NULL;
    const pm_hit *hit = hit_at(hits, i);
    if (!hit)
        return pm_fail(err, PM_EINVAL, "there is no hit %zu", i);
    pm_address address = {pm_snapshot_segment(hits->snapshot, hit->segment), hit->doc};
    return pm_read_record(out, hits->snapshot, address, err);
}

void pm_hits_free(pm_hits *hits)
{
    if (!hits)
        return;
    pm_snapshot_release(hits->snapshot);
    pm_query_free(&hits->query);
    pm_buffer_free(&hits->top.hits);
    pm_buffer_free(&hits->ids);
    pm_buffer_free(&hits->id_starts);
    free(hits);
}

int pm_hits_snippet(pm_snippet **out, const pm_hits *hits, const pm_record *record, pm_error *err)
{
    pm_buffer text = {0};
    pm_buffer matches = {0};
    int rc = pm_make_snippet(&text, &matches, &hits->query, hits->snapshot->manifest.language,
                             record, err);
    pm_snippet *snippet = rc == 0 ? malloc(sizeof *snippet + matches.size + text.size + 1) : NULL;
    if (snippet) {
        pm_range *ranges = memcpy(snippet + 1, pm_buffer_slice(&matches).data, matches.size);
        char *end = (char *)ranges + matches.size;
        *snippet = (pm_snippet){pm_copy_string(&end, pm_buffer_slice(&text)), ranges,
                                PM_COUNT(pm_range, &matches)};
    }
    pm_buffer_free(&text);
    pm_buffer_free(&matches);
    *out = snippet;
    return rc == 0 && !snippet ? pm_fail_memory(err) : rc;
}

void pm_snippet_free(pm_snippet *snippet)
{
    free(snippet);
}
