#include "elements/element_search.h"

#include "pressmark.h"

#include <stdlib.h>

enum { TASKS_PER_WORKER = 8 };

/* A run of one segment's candidates. */
typedef struct {
    uint32_t segment;
    size_t first, end;
} task;

typedef struct {
    const pm_clauses *query;
    unsigned flags;
    const pm_snapshot *library;
    const pm_atlas *atlas;
    pm_segment_lists *lists; /* by segment */
    pm_buffer tasks;
    pm_probe *probes; /* by worker */
} search;

static pm_element element_at(const search *s, uint32_t segment, uint32_t doc)
{
    pm_element element = {
        .part = pm_atlas_find_part(s->atlas, segment, doc), .segment = segment, .doc = doc};
    const pm_atlas_part *first =
        element.part == PM_NO_PART
            ? NULL
            : pm_atlas_part_at(s->atlas, pm_atlas_part_at(s->atlas, element.part)->first_part);
    element.order =
        pm_rows_order(&pm_snapshot_segment(s->library, first ? first->segment : segment)->rows,
                      first ? first->doc : doc);
    return element;
}

/* Adds what the part has to each span from a node up, for as long as the nodes are from `least` on.
 */
static void add_to_spans(pm_probe *probe, uint32_t node, uint32_t span, uint32_t least)
{
    for (; node != PM_NO_NODE && node >= least && span != PM_NO_SPAN;
         node = pm_node_parent(&probe->outline, node)) {
        for (unsigned i = 0; i < probe->clauses; i++)
            pm_span_counts(probe, span)[i] +=
                pm_count_within(&probe->matches[i], &(pm_match_place){0}, &probe->outline, node);
        span = pm_atlas_span_at(probe->atlas, span)->parent;
    }
}

static void list_all(pm_probe *probe)
{
    for (uint32_t i = 0; i < probe->matches->node_count; i++) {
        probe->record.node = probe->matches->nodes[i];
        pm_elements_offer(&probe->found, probe->record, NULL, 0, 0);
    }
}

static void search_record(const search *s, pm_probe *probe, uint32_t segment, uint32_t doc)
{
    const pm_outline *outline = &probe->outline;
    if (!pm_open_outline_of(&probe->outline, pm_snapshot_segment(s->library, segment), doc))
        return;
    probe->record = element_at(s, segment, doc);
    bool is_part = probe->record.part != PM_NO_PART;
    bool has_all = true;
    for (unsigned i = 0; i < probe->clauses && (has_all || is_part); i++) {
        probe->matches[i] = pm_match_clause(&probe->matcher, outline, doc, i);
        has_all &= probe->matches[i].word_count + probe->matches[i].node_count > 0;
    }
    if (s->flags & PM_XML_VALUES) {
        list_all(probe);
        return;
    }
    if (is_part) {
        const pm_atlas_part *part = pm_atlas_part_at(s->atlas, probe->record.part);
        add_to_spans(probe, (uint32_t)outline->head.inherited - 1, part->inherited_span, 0);
        add_to_spans(probe, (uint32_t)outline->head.deepest_open, part->open_span,
                     (uint32_t)outline->head.inherited);
    }
    if (has_all)
        (s->flags & PM_XML_BOTTOM_UP ? pm_search_bottom_up : pm_search_by_idlist)(probe);
}

static bool prepare_spans(pm_probe *probe)
{
    size_t size =
        PM_COUNT(pm_atlas_span, &probe->atlas->spans) * 2 * probe->clauses * sizeof(uint32_t);
    return probe->span_counts.size == size || pm_buffer_zeroed(&probe->span_counts, size);
}

static int run_task(void *context, unsigned worker, size_t index, pm_error *err)
{
    const search *s = context;
    task t = PM_ITEMS(task, &s->tasks)[index];
    pm_probe *probe = &s->probes[worker];
    const pm_segment_lists *lists = &s->lists[t.segment];
    pm_matcher_open(&probe->matcher, s->query, pm_snapshot_segment(s->library, t.segment), lists);
    if (!prepare_spans(probe))
        return pm_fail_memory(err);
    for (size_t i = t.first; i < t.end; i++)
        search_record(s, probe, t.segment, PM_ITEMS(uint32_t, &lists->candidates)[i]);
    return 0;
}

static bool plan_tasks(search *s, unsigned workers)
{
    bool is_planned = true;
    size_t total = 0;
    for (size_t i = 0; i < pm_snapshot_size(s->library); i++) {
        is_planned &= pm_find_lists(&s->lists[i], s->query, pm_snapshot_segment(s->library, i),
                                    &s->atlas->segments[i]);
        total += PM_COUNT(uint32_t, &s->lists[i].candidates);
    }
    size_t size = workers > 1 ? pm_divide_up(total, (size_t)workers * TASKS_PER_WORKER) : total;
    for (uint32_t i = 0; i < pm_snapshot_size(s->library); i++) {
        size_t count = PM_COUNT(uint32_t, &s->lists[i].candidates);
        for (size_t first = 0; first < count; first += size)
            PM_PUSH(task, &s->tasks, {i, first, PM_MIN(first + size, count)});
    }
    return is_planned && !s->tasks.failed;
}

/* Children come after their parents, so each is judged first. */
static void judge_spans(const search *s, pm_probe *probe)
{
    unsigned clauses = probe->clauses;
    for (uint32_t number = (uint32_t)(PM_COUNT(uint32_t, &probe->span_counts) / 2 / clauses);
         number-- > 0;) {
        const pm_atlas_span *span = pm_atlas_span_at(s->atlas, number);
        const uint32_t *counts = pm_span_counts(probe, number);
        bool is_full = true;
        bool is_answer = true;
        for (unsigned i = 0; i < clauses; i++) {
            is_full &= counts[i] > 0;
            is_answer &=
                probe->is_elca ? counts[i] > counts[clauses + i] : counts[clauses + i] == 0;
        }
        for (unsigned i = 0; is_full && span->parent != PM_NO_SPAN && i < clauses; i++)
            pm_span_counts(probe, span->parent)[clauses + i] += counts[i];
        if (!is_full || !is_answer)
            continue;
        const pm_atlas_part *part = pm_atlas_part_at(s->atlas, span->part);
        pm_element element = element_at(s, part->segment, part->doc);
        element.node = span->node;
        pm_elements_offer(&probe->found, element, counts, clauses, span->words);
    }
}

/* Adds another worker's findings to the first's, and frees its memory. Returns false if that had
 * run out. */
static bool join(pm_probe *first, pm_probe *probe)
{
    bool failed = probe->levels.failed || probe->path.failed || probe->masks.failed ||
                  probe->touched.failed || probe->found.kept.failed;
    failed |=
        !pm_matcher_free(&probe->matcher) || (probe->span_counts.size && !prepare_spans(first));
    PM_FREE_BUFFERS(&probe->levels, &probe->path, &probe->masks, &probe->touched);
    if (probe == first)
        return !failed;
    first->found.total += probe->found.total;
    pm_write_bytes(&first->found.kept, pm_buffer_slice(&probe->found.kept));
    for (size_t i = 0; !failed && i < PM_COUNT(uint32_t, &probe->span_counts); i++)
        PM_ITEMS(uint32_t, &first->span_counts)[i] += PM_ITEMS(uint32_t, &probe->span_counts)[i];
    PM_FREE_BUFFERS(&probe->found.kept, &probe->span_counts);
    return !failed;
}

int pm_find_elements(pm_elements *found, const pm_clauses *query, unsigned flags,
                     const pm_snapshot *library, const pm_atlas *atlas, pm_crew *crew,
                     pm_error *err)
{
    if (query->count == 0)
        return 0;
    unsigned workers = pm_crew_size(crew);
    search s = {query,
                flags,
                library,
                atlas,
                calloc(pm_snapshot_size(library) + 1, sizeof *s.lists),
                .probes = malloc(workers * sizeof *s.probes)};
    for (unsigned i = 0; s.probes && i < workers; i++)
        s.probes[i] = (pm_probe){atlas, query->count, flags & PM_XML_ELCA,
                                 .matcher.only_elements = flags & PM_XML_VALUES, .found = *found};
    int rc = s.lists && s.probes && plan_tasks(&s, workers)
                 ? pm_crew_run(crew, PM_COUNT(task, &s.tasks), run_task, &s, err)
                 : pm_fail_memory(err);

    bool is_whole = true;
    for (unsigned i = 0; s.probes && i < workers; i++)
        is_whole &= join(s.probes, &s.probes[i]);
    if (s.probes) {
        judge_spans(&s, s.probes);
        *found = s.probes->found;
        pm_elements_settle(found);
        pm_buffer_free(&s.probes->span_counts);
    }
    for (size_t i = 0; s.lists && i < pm_snapshot_size(library); i++)
        PM_FREE_BUFFERS(&s.lists[i].lists, &s.lists[i].candidates);
    pm_buffer_free(&s.tasks);
    free(s.lists);
    free(s.probes);
    if (rc == 0 && (!is_whole || found->kept.failed))
        rc = pm_fail_memory(err);
    return rc < 0 ? rc : pm_cluster_sum(&found->total, 1, library->cluster, err);
}
