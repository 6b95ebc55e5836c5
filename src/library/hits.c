/* Reading the results of a search. */
#include "library/hits.h"

#include "library/veil.h"
#include "query/snippet.h"

#include <stdlib.h>

static const pm_hit *hit_at(const pm_hits *hits, size_t i)
{
    return i < pm_hits_size(hits) ? PM_ITEMS(pm_hit, &hits->found) + i : NULL;
}

static pm_segment *segment_of(const pm_hits *hits, size_t i)
{
    return pm_snapshot_segment(hits->searcher->snapshot, hit_at(hits, i)->segment);
}

int pm_hits_fetch_ids(pm_hits *hits, pm_error *err)
{
    enum { BATCH = 16, USUAL_ID_SIZE = 32 };
    size_t count = pm_hits_size(hits);
    if (count > 0) {
        pm_buffer_reserve(&hits->id_starts, count * sizeof(size_t));
        pm_buffer_reserve(&hits->ids, count * USUAL_ID_SIZE);
    }
    pm_run_request runs[BATCH];
    for (size_t i = 0; i < count; i++) {
        if (i % BATCH == 0) {
            size_t size = PM_MIN(count - i, BATCH);
            for (size_t n = 0; n < size; n++)
                runs[n] = (pm_run_request){&segment_of(hits, i + n)->rows.ids,
                                           .row = hit_at(hits, i + n)->doc};
            pm_strings_find_runs(runs, size);
        }
        pm_strings ids;
        pm_strings_open_run(&ids, &runs[i % BATCH]);
        pm_strings_seek(&ids, hit_at(hits, i)->doc);
        PM_PUSH(size_t, &hits->id_starts, hits->ids.size);
        pm_write_bytes(&hits->ids, ids.text);
        PM_PUSH(char, &hits->ids, '\0');
    }
    return hits->ids.failed || hits->id_starts.failed ? pm_fail_memory(err) : 0;
}

int pm_hits_veil_ids(pm_hits *hits, pm_error *err)
{
    if (pm_id_is_public(pm_buffer_slice(&hits->ids)))
        return 0;
    pm_buffer veiled = {0};
    for (size_t i = 0; i < pm_hits_size(hits); i++) {
        pm_id_room room;
        pm_slice id = pm_slice_of(pm_hits_id(hits, i));
        PM_ITEMS(size_t, &hits->id_starts)[i] = veiled.size;
        pm_write_bytes(&veiled, pm_veil_id(&room, hits->searcher->snapshot, id));
        PM_PUSH(char, &veiled, '\0');
    }
    pm_buffer_free(&hits->ids);
    hits->ids = veiled;
    return veiled.failed ? pm_fail_memory(err) : 0;
}

size_t pm_hits_size(const pm_hits *hits)
{
    return PM_COUNT(pm_hit, &hits->found);
}

const char *pm_hits_id(const pm_hits *hits, size_t i)
{
    return hit_at(hits, i) ? PM_ITEMS(char, &hits->ids) + PM_ITEMS(size_t, &hits->id_starts)[i]
                           : NULL;
}

float pm_hits_score(const pm_hits *hits, size_t i)
{
    return hit_at(hits, i) ? (float)(hit_at(hits, i)->score * hits->score_unit) : 0;
}

uint64_t pm_hits_total(const pm_hits *hits)
{
    return hits->total;
}

const char *pm_hits_hint(const pm_hits *hits)
{
    return hits->query.hint.size ? (const char *)hits->query.hint.data : NULL;
}

const char *pm_hits_suggestion(const pm_hits *hits)
{
    return hits->suggestion.size ? (const char *)hits->suggestion.data : NULL;
}

const pm_facet *pm_hits_facet(const pm_hits *hits, size_t i)
{
    return i < PM_COUNT(pm_facet *, &hits->facets) ? PM_ITEMS(pm_facet *, &hits->facets)[i] : NULL;
}

const pm_explanation *pm_hits_explanation(const pm_hits *hits)
{
    return hits->account.summary.reading ? &hits->account.summary : NULL;
}

const pm_score_part *pm_hits_score_part(const pm_hits *hits, size_t i, size_t part)
{
    const size_t *ends = PM_ITEMS(size_t, &hits->account.part_ends);
    if (i >= PM_COUNT(size_t, &hits->account.part_ends))
        return NULL;
    size_t first = i ? ends[i - 1] : 0;
    return part < ends[i] - first ? PM_ITEMS(pm_score_part, &hits->account.parts) + first + part
                                  : NULL;
}

static int decode_fetched(pm_record **out, const pm_hits *hits, size_t i, pm_error *err)
{
    const size_t *ends = PM_ITEMS(size_t, &hits->body_ends);
    size_t start = i ? ends[i - 1] : 0;
    pm_slice body = pm_slice_at(pm_buffer_slice(&hits->bodies).data + start, ends[i] - start);
    return pm_record_decode(out, pm_slice_of(pm_hits_id(hits, i)), body) < 0 ? pm_fail_memory(err)
                                                                             : 0;
}

int pm_hits_record(pm_record **out, const pm_hits *hits, size_t i, pm_error *err)
{
    *out = NULL;
    if (!hit_at(hits, i))
        return pm_fail(err, PM_EINVAL, "there is no hit %zu", i);
    if (hits->body_ends.size > 0)
        return decode_fetched(out, hits, i, err);
    pm_address address = {segment_of(hits, i), hit_at(hits, i)->doc};
    pm_record_source source = {hits->searcher->snapshot, .is_public = hits->is_public};
    int rc = pm_read_next_record(out, &source, address, err);
    pm_record_source_free(&source);
    return rc;
}

void pm_hits_free(pm_hits *hits)
{
    if (!hits)
        return;
    for (size_t i = 0; i < PM_COUNT(pm_facet *, &hits->facets); i++)
        free(PM_ITEMS(pm_facet *, &hits->facets)[i]);
    pm_searcher_release(hits->searcher);
    pm_query_free(&hits->query);
    pm_account_free(&hits->account);
    PM_FREE_BUFFERS(&hits->found, &hits->ids, &hits->id_starts, &hits->facets, &hits->suggestion,
                    &hits->bodies, &hits->body_ends);
    free(hits);
}

int pm_hits_snippet(pm_snippet **out, const pm_hits *hits, const pm_record *record, pm_error *err)
{
    pm_buffer text = {0};
    pm_buffer matches = {0};
    size_t page;
    int rc = pm_make_snippet(&text, &matches, &page, &hits->query,
                             hits->searcher->snapshot->manifest.language, record, err);
    pm_snippet *snippet = rc == 0 ? malloc(sizeof *snippet + matches.size + text.size + 1) : NULL;
    if (snippet) {
        pm_range *ranges = memcpy(snippet + 1, pm_buffer_slice(&matches).data, matches.size);
        char *end = (char *)ranges + matches.size;
        *snippet = (pm_snippet){pm_copy_string(&end, pm_buffer_slice(&text)), ranges,
                                PM_COUNT(pm_range, &matches), page};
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

int pm_hits_marks(pm_marks **out, const pm_hits *hits, const pm_value *value, pm_error *err)
{
    pm_buffer ranges = {0};
    int rc = pm_find_matches(&ranges, &hits->query, hits->searcher->snapshot->manifest.language,
                             value, err);
    pm_marks *matches = *out = rc == 0 ? malloc(sizeof *matches + ranges.size) : NULL;
    if (matches)
        *matches = (pm_marks){memcpy(matches + 1, pm_buffer_slice(&ranges).data, ranges.size),
                              PM_COUNT(pm_range, &ranges)};
    pm_buffer_free(&ranges);
    return rc == 0 && !matches ? pm_fail_memory(err) : rc;
}

void pm_marks_free(pm_marks *matches)
{
    free(matches);
}
