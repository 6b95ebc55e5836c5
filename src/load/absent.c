/* After a load: the records that have left the sources that it names, alone or with their whole
 * file. They are counted, and with PM_LOAD_PRUNE removed. */
#include "load/round.h"
#include "load/whereabouts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A file that is gone, or that some records have left. */
typedef struct {
    size_t name_at, name_size;
    pm_source_state state;
    bool is_gone, is_spared;
    size_t argument;
    pm_buffer leavers; /* pm_order, sorted */
    uint64_t live, absent;
    uint64_t claimed; /* records that stay because another source has their ids */
} lapsed;

typedef struct {
    pm_load_state *load;
    pm_transaction transaction;
    pm_interner with_leavers; /* sources */
    pm_interner sources;      /* of the lapsed files, numbered as they are */
    pm_buffer files, names;
    size_t argument;
    size_t path_size;  /* of that argument */
    uint64_t *present; /* by argument: about how many records its other files have */
    bool failed, has_removed;
} review;

static pm_slice bytes_of(const uint64_t *number)
{
    return pm_slice_at(number, sizeof *number);
}

static void note_leavers(void *context, uint64_t source)
{
    review *r = context;
    r->failed |= pm_intern(&r->with_leavers, bytes_of(&source)) == PM_NOT_INTERNED;
}

static void consider_file(void *context, pm_slice name, const pm_source_state *state)
{
    review *r = context;
    if (name.size > r->path_size && r->path_size > 1 && name.data[r->path_size] != '/')
        return; /* its name only starts alike */
    bool was_met = pm_load_has_met(r->load, state->source);
    bool has_leavers =
        pm_interner_find(&r->with_leavers, bytes_of(&state->source)) != PM_NOT_INTERNED;
    bool is_gone = !was_met && (state->records > 0 || has_leavers || state->had_errors) &&
                   pm_source_is_gone(pm_load_gone_sources(r->load), state->source, name);
    if (!is_gone && !(was_met && has_leavers && !state->had_errors)) {
        r->present[r->argument] += state->records;
        return;
    }
    uint32_t number = pm_intern(&r->sources, bytes_of(&state->source));
    r->failed |= number == PM_NOT_INTERNED;
    if (number == PM_COUNT(lapsed, &r->files)) {
        PM_PUSH(lapsed, &r->files,
                {r->names.size, name.size, *state, is_gone, .argument = r->argument});
        pm_write_bytes(&r->names, name);
    }
}

static int consider_files_under(review *r, pm_slice root, pm_error *err)
{
    r->path_size = root.size;
    return pm_catalog_scan_sources(r->transaction.base->store, root, consider_file, r, err);
}

/* An argument may be another folder on each rank, and each rank's own files have names apart. */
static int consider_argument(review *r, pm_error *err)
{
    pm_cluster *cluster = r->load->cluster;
    char *own = pm_source_name_of(r->load->input->sources[r->argument]);
    pm_buffer roots = {.failed = !own};
    pm_buffer qualified = {0};
    pm_interner seen = {0};
    pm_write_sized(&roots, pm_slice_of(own));
    int rc = pm_cluster_share(&roots, cluster, err);
    pm_reader in = pm_reader_of(pm_buffer_slice(&roots));
    for (unsigned rank = 0; rc == 0 && pm_reader_more(&in); rank++) {
        pm_slice root = pm_read_sized(&in);
        if (!pm_slice_starts(root, pm_slice_of("/")))
            continue;
        uint32_t known = pm_interner_count(&seen);
        uint32_t number = pm_intern(&seen, root);
        pm_qualify_name(&qualified, root, rank);
        r->failed |= number == PM_NOT_INTERNED || qualified.failed;
        rc = number == known ? consider_files_under(r, root, err) : 0;
        if (rc == 0 && rank > 0 && !r->failed)
            rc = consider_files_under(r, pm_buffer_slice(&qualified), err);
    }
    free(own);
    pm_interner_free(&seen);
    PM_FREE_BUFFERS(&roots, &qualified);
    return rc;
}

static int list_lapsed(review *r, pm_error *err)
{
    pm_store *store = r->transaction.base->store;
    int rc = pm_catalog_scan_leavers(store, note_leavers, r, err);
    for (; rc == 0 && r->argument < r->load->input->count; r->argument++)
        rc = consider_argument(r, err);
    for (size_t i = 0; rc == 0 && i < PM_COUNT(lapsed, &r->files); i++) {
        lapsed *file = PM_ITEMS(lapsed, &r->files) + i;
        if (!file->is_gone)
            rc = pm_catalog_find_leavers(&file->leavers, store, file->state.source, err);
    }
    return rc == 0 && (r->failed || r->files.failed || r->names.failed) ? pm_fail_memory(err) : rc;
}

/* Counts each lapsed file's records or, with `removes`, removes the absent ones that are not
 * spared. */
static void visit_records(review *r, bool removes)
{
    const pm_snapshot *library = r->transaction.base;
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        pm_segment *segment = pm_snapshot_segment(library, i);
        pm_numbers sources = {.table = &segment->rows.numbers[PM_ROW_SOURCE]};
        uint32_t number = PM_NOT_INTERNED;
        for (uint64_t doc = 0, last_source = 0; doc < segment->doc_count; doc++) {
            uint64_t source = pm_numbers_at(&sources, doc);
            number =
                source == last_source ? number : pm_interner_find(&r->sources, bytes_of(&source));
            last_source = source;
            if (number == PM_NOT_INTERNED || !pm_segment_is_live(segment, (uint32_t)doc))
                continue;
            lapsed *file = PM_ITEMS(lapsed, &r->files) + number;
            pm_order order = pm_rows_order(&segment->rows, (uint32_t)doc);
            bool has_left = file->is_gone || pm_leavers_include(&file->leavers, order);
            bool is_absent = has_left && !pm_leavers_include(&r->load->claimed, order);
            file->claimed += !removes && has_left && !is_absent;
            file->live += !removes;
            file->absent += !removes && is_absent;
            if (removes && is_absent && !file->is_spared)
                pm_segment_delete(segment, (uint32_t)doc);
        }
    }
}

static int count_records(review *r, pm_error *err)
{
    visit_records(r, false);
    lapsed *files = PM_ITEMS(lapsed, &r->files);
    size_t count = PM_COUNT(lapsed, &r->files);
    pm_buffer sums = {0};
    for (const lapsed *file = files; file < files + count; file++)
        pm_buffer_append(&sums, (uint64_t[]){file->live, file->absent, file->claimed},
                         3 * sizeof(uint64_t));
    const uint64_t *next = PM_ITEMS(uint64_t, &sums);
    int rc = sums.failed
                 ? pm_fail_memory(err)
                 : pm_cluster_sum(PM_ITEMS(uint64_t, &sums), 3 * count, r->load->cluster, err);
    for (lapsed *file = files; rc == 0 && file < files + count; file++) {
        file->live = *next++;
        file->absent = *next++;
        file->claimed = *next++;
        pm_load_common_ledger(r->load)->counts.absent += file->absent;
    }
    pm_buffer_free(&sums);
    return rc;
}

static pm_slice name_of(const review *r, const lapsed *file)
{
    return pm_slice_at(r->names.data + file->name_at, file->name_size);
}

/* Whether so much would go that the drive is more likely unmounted, or the export cut short. */
static bool refuses(review *r, pm_slice source, uint64_t absent, uint64_t all)
{
    if (2 * absent <= all || (r->load->options->flags & PM_LOAD_FORCE))
        return false;
    pm_buffer name = {0};
    pm_write_bytes(&name, source);
    char reason[160];
    snprintf(reason, sizeof reason,
             "pruning would remove %" PRIu64 " of its %" PRIu64
             " records, which is more than half, so none was; --force removes them",
             absent, all);
    pm_ledger_reject(pm_load_common_ledger(r->load),
                     &(pm_subject){pm_buffer_string(&name), .sequence = ++r->load->sources_met},
                     reason);
    pm_buffer_free(&name);
    return true;
}

/* The files of an argument lie together. */
static void choose_spared(review *r)
{
    lapsed *files = PM_ITEMS(lapsed, &r->files);
    size_t count = PM_COUNT(lapsed, &r->files);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t argument = files[first].argument;
        uint64_t absent = 0;
        uint64_t all = r->present[argument];
        for (; end < count && files[end].argument == argument; end++) {
            absent += files[end].absent;
            all += files[end].live;
        }
        bool spares_all = refuses(r, pm_slice_of(r->load->input->sources[argument]), absent, all);
        for (lapsed *file = files + first; file < files + end; file++)
            file->is_spared = spares_all || (!file->is_gone && refuses(r, name_of(r, file),
                                                                       file->absent, file->live));
    }
}

static int prune(review *r, pm_error *err)
{
    pm_load_report *counts = &pm_load_common_ledger(r->load)->counts;
    choose_spared(r);
    visit_records(r, true);
    for (lapsed *file = PM_ITEMS(lapsed, &r->files), *end = file + PM_COUNT(lapsed, &r->files);
         file < end; file++) {
        if (file->is_spared)
            continue;
        counts->absent -= file->absent;
        counts->removed += file->absent;
        r->has_removed |= file->absent > 0;
        if (file->claimed > 0)
            continue;
        pm_catalog_put_leavers(&r->transaction.changes, file->state.source, &(pm_buffer){0});
        file->state.records = file->state.settled = file->state.had_errors = 0;
        if (file->is_gone)
            pm_catalog_put_source(&r->transaction.changes, name_of(r, file), &file->state);
    }
    return r->has_removed || r->transaction.changes.size || r->transaction.changes.failed
               ? pm_transaction_finish(&r->transaction, err)
               : 0;
}

int pm_review_absent(pm_load_state *load, pm_store *store, pm_error *err)
{
    review r = {load, .present = calloc(load->input->count + 1, sizeof *r.present)};
    int rc = pm_transaction_begin(&r.transaction, store, err);
    if (rc == 0)
        rc = r.present ? list_lapsed(&r, err) : pm_fail_memory(err);
    if (rc == 0 && load->claimed.failed)
        rc = pm_fail_memory(err);
    if (rc == 0 && r.files.size > 0) {
        pm_leavers_sort(&load->claimed);
        rc = count_records(&r, err);
        if (rc == 0 && (load->options->flags & PM_LOAD_PRUNE))
            rc = prune(&r, err);
    }
    pm_transaction_end(&r.transaction);
    for (size_t i = 0; i < PM_COUNT(lapsed, &r.files); i++)
        pm_buffer_free(&PM_ITEMS(lapsed, &r.files)[i].leavers);
    pm_interner_free(&r.with_leavers);
    pm_interner_free(&r.sources);
    PM_FREE_BUFFERS(&r.files, &r.names);
    free(r.present);
    return rc;
}
