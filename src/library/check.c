#include "library/check.h"

#include "library/library.h"
#include "team/team.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char pm_check_no_memory[] = "out of memory";

typedef struct {
    const char *problem;
    uint64_t part;
} finding;

typedef struct {
    const pm_snapshot *library;
    finding *findings; /* by segment */
} checker;

/* The segment is opened anew, so that every byte is read again and its damage is its own. */
static int check_segment(void *context, unsigned index, pm_error *err)
{
    checker *c = context;
    const pm_segment *original = pm_snapshot_segment(c->library, index);
    pm_segment_entry entry = original->entry;
    entry.stored = (pm_buffer){0};
    pm_write_bytes(&entry.stored, pm_buffer_slice(&original->entry.stored));
    pm_damage damage = 0;
    pm_segment *segment;
    int rc = pm_segment_open(&segment, c->library->store, &entry, &damage, err);
    if (rc < 0)
        return rc;
    pm_part_verify(segment->part);
    for (size_t i = 0; i < segment->stored_count; i++)
        pm_part_verify(segment->stored[i].part);

    segment->deleted = original->deleted;
    const char *problem = damage ? NULL : pm_check_records(c->library, segment);
    if (!problem && !damage)
        problem = pm_check_terms(segment);
    segment->deleted = NULL;
    pm_segment_close(segment);
    c->findings[index] = damage ? (finding){"it is missing, or its bytes have changed", damage}
                                : (finding){problem, entry.part};
    return problem == pm_check_no_memory ? pm_fail_memory(err) : 0;
}

static void check_segments(const pm_member *member, void *context)
{
    const checker *c = context;
    pm_team_share(member->team, (unsigned)pm_snapshot_size(c->library), check_segment, context);
}

static void ignore_key(void *context, pm_slice key, pm_slice value)
{
    (void)value;
    (void)context;
    (void)key;
}

/* Rank 0 reports what every rank has found. */
static int report_findings(const checker *c, pm_problem_fn report, void *context, pm_error *err)
{
    pm_buffer problems = {0};
    uint64_t first_part = 0;
    for (size_t i = 0; i < pm_snapshot_size(c->library); i++) {
        const finding *found = &c->findings[i];
        if (!found->problem)
            continue;
        pm_buffer_printf(&problems, "partition %" PRIu64 ", part %" PRIu64 ": %s%c",
                         pm_snapshot_segment(c->library, i)->entry.partition, found->part,
                         found->problem, '\0');
        first_part = first_part ? first_part : found->part;
    }
    int rc = pm_cluster_gather(&problems, c->library->cluster, err);
    const char *text = PM_ITEMS(char, &problems);
    for (size_t at = 0; rc == 0 && report && at < problems.size; at += strlen(text + at) + 1)
        report(text + at, context);
    pm_buffer_free(&problems);
    return rc < 0 || !first_part
               ? rc
               : pm_fail(err, PM_ECORRUPT, "%s: the library is damaged, in part %" PRIu64,
                         pm_store_home(c->library->store)->path, first_part);
}

int pm_library_check(pm_library *lib, pm_problem_fn report, void *context, pm_error *err)
{
    /* A change could drop the parts before they are opened anew. */
    pthread_mutex_lock(&lib->writing);
    pm_snapshot *library = pm_library_snapshot(lib);
    size_t segments = pm_snapshot_size(library);
    checker c = {library, calloc(segments + 1, sizeof *c.findings)};
    unsigned threads = lib->threads ? lib->threads : pm_permitted_cpus();
    int rc = c.findings
                 ? pm_team_run((unsigned)PM_CLAMP(segments, 1, threads), check_segments, &c, err)
                 : pm_fail_memory(err);
    pthread_mutex_unlock(&lib->writing);
    if (rc == 0)
        rc = report_findings(&c, report, context, err);
    if (rc == 0)
        rc = pm_snapshot_status(library, err);
    if (rc == 0)
        rc = pm_store_scan(library->store, pm_slice_of(NULL), ignore_key, NULL, err);
    pm_class_tree classes = {0};
    if (rc == 0)
        rc = pm_snapshot_read_classes(&classes, library, err);
    pm_class_tree_free(&classes);
    if (rc == 0 && library->cluster)
        rc = pm_check_shares(library, err);
    free(c.findings);
    pm_snapshot_release(library);
    return pm_cluster_conclude(lib->cluster, rc, err);
}
