#include "generations.h"

#include "base/buffer.h"
#include "trial.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUP_SIZE = 40, RECORDS = GROUPS * GROUP_SIZE };
#define QUERY "\"honey bees\" dancing"

void commit_generation(pm_library *lib, unsigned generation)
{
    char number[16], ids[GROUP_SIZE][32], texts[GROUP_SIZE][80];
    pm_value values[GROUP_SIZE][2];
    pm_record records[GROUP_SIZE];
    snprintf(number, sizeof number, "%u", generation);
    for (unsigned i = 0; i < GROUP_SIZE; i++) {
        snprintf(ids[i], sizeof ids[i], "%u-%u", generation % GROUPS, i);
        snprintf(texts[i], sizeof texts[i], "%u honey bees dance w%u", generation, generation * i);
        values[i][0] = (pm_value){.name = "generation", .text = number};
        values[i][1] = (pm_value){.name = "text", .text = texts[i]};
        records[i] = (pm_record){ids[i], values[i], 2};
    }
    pm_error err;
    pm_load_options options = {sizeof options, .flags = PM_LOAD_REPLACE};
    require_done(pm_add(NULL, lib, records, GROUP_SIZE, &options, &err), &err);
}

typedef struct {
    unsigned generations[GROUPS];
    uint64_t records[GROUPS];
} census;

static void count_records(census *c, const char *generation_text, uint64_t records)
{
    unsigned generation = (unsigned)strtoul(generation_text, NULL, 10);
    unsigned group = generation % GROUPS;
    if (c->records[group] > 0 && c->generations[group] != generation)
        give_up("a torn view: generations %u and %u", c->generations[group], generation);
    c->generations[group] = generation;
    c->records[group] += records;
}

static unsigned newest_in_census(const census *c)
{
    unsigned newest = 0;
    for (size_t i = 0; i < GROUPS; i++)
        newest = PM_MAX(newest, c->generations[i]);
    for (size_t i = 0; i < GROUPS; i++) {
        if (c->records[i] != GROUP_SIZE || c->generations[i] + GROUPS <= newest)
            give_up("a torn view: %u records of generation %u, beside generation %u",
                    (unsigned)c->records[i], c->generations[i], newest);
    }
    return newest;
}

static const pm_search_options view_options = {sizeof view_options, .limit = PM_ALL_HITS,
                                               .facets = (const char *const[]){"generation"},
                                               .facet_count = 1, .facet_limit = PM_ALL_HITS};

pm_hits *take_view(pm_library *lib)
{
    pm_hits *view;
    pm_error err;
    require_done(pm_search(&view, lib, QUERY, &view_options, &err), &err);
    return view;
}

unsigned newest_in_view(const pm_hits *view)
{
    census c = {0};
    const pm_facet *facet = pm_hits_facet(view, 0);
    for (size_t i = 0; i < facet->value_count; i++)
        count_records(&c, facet->values[i].text, facet->values[i].count);
    if (pm_hits_size(view) != RECORDS)
        give_up("a torn view: %zu hits", pm_hits_size(view));
    return newest_in_census(&c);
}

void read_view(const pm_hits *view)
{
    census c = {0};
    for (size_t i = 0; i < pm_hits_size(view); i++) {
        pm_record *record;
        pm_error err;
        require_done(pm_hits_record(&record, view, i, &err), &err);
        count_records(&c, pm_record_value(record, "text"), 1);
        pm_record_free(record);
    }
    if (newest_in_census(&c) != newest_in_view(view))
        give_up("the records are of another commit than their hits");
}

unsigned newest_in_export(pm_library *lib)
{
    static const char field[] = "\"generation\":\"";
    pm_buffer text = {0};
    pm_error err;
    require_done(pm_export(NULL, lib, NULL, append_to_buffer, &text, &err), &err);
    census c = {0};
    for (const char *at = pm_buffer_string(&text); (at = strchr(at, '"')); at++) {
        if (strncmp(at, field, strlen(field)) == 0)
            count_records(&c, at + strlen(field), 1);
    }
    pm_buffer_free(&text);
    return newest_in_census(&c);
}

static int take_answer(size_t index, const pm_hits *view, const pm_error *refusal, void *context)
{
    (void)index;
    if (!view)
        give_up("%s", refusal->message);
    unsigned newest = newest_in_view(view);
    unsigned other = atomic_exchange((atomic_uint *)context, newest);
    if (other && other != newest)
        give_up("one batch saw generations %u and %u", other, newest);
    return 0;
}

unsigned newest_in_batch(pm_library *lib)
{
    static const char *const queries[] = {QUERY, "bee*", "hony~", "generation:1.."};
    atomic_uint newest = 0;
    pm_error err;
    require_done(pm_search_batch(lib, queries, PM_LENGTH(queries), &view_options, take_answer,
                                 &newest, &err),
                 &err);
    return newest;
}
