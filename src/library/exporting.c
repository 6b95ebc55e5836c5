/* An export: records are put in order and cut into chunks, which threads write out in memory,
 * and the caller's thread hands on in turn. */
#include "base/sort.h"
#include "export/formats.h"
#include "library/hits.h"
#include "library/library.h"
#include "library/veil.h"
#include "team/funnel.h"

#include <stdlib.h>

#define CHUNK_BYTES (4 * PM_MIB)
enum { CHUNK_RECORDS = 8192, CHUNKS_PER_THREAD = 2 };

typedef struct {
    uint32_t segment, doc;
} place;

typedef struct {
    size_t first, end;
    pm_exporter exporter;
    pm_stored_reader reader;
    pm_buffer sorted, unordered, ranges, text;
} chunk;

typedef struct {
    pm_snapshot *snapshot;
    pm_crew *crew;
    bool is_public, omits_text;
    pm_buffer places;
    pm_table_columns columns;
    pm_record_writer write;
    chunk *chunks;
    size_t chunk_count;
} export_job;

static const pm_rows *rows_at(const export_job *job, place at)
{
    return &pm_snapshot_segment(job->snapshot, at.segment)->rows;
}

static void list_live(export_job *job)
{
    for (uint32_t i = 0; i < pm_snapshot_size(job->snapshot); i++) {
        const pm_segment *segment = pm_snapshot_segment(job->snapshot, i);
        for (uint32_t doc = 0; doc < segment->doc_count; doc++) {
            if (pm_segment_is_live(segment, doc))
                PM_PUSH(place, &job->places, {i, doc});
        }
    }
}

static void list_hits(export_job *job, const pm_hits *hits)
{
    for (size_t i = 0; i < pm_hits_size(hits); i++) {
        const pm_hit *hit = PM_ITEMS(pm_hit, &hits->found) + i;
        PM_PUSH(place, &job->places, {hit->segment, hit->doc});
    }
}

/* The sort is stable, so it goes by the place in a reading, and then by the reading. */
static int put_in_load_order(export_job *job, pm_error *err)
{
    size_t count = PM_COUNT(place, &job->places);
    place *places = PM_ITEMS(place, &job->places);
    if (count > UINT32_MAX)
        return pm_fail(err, PM_ELIMIT, "an export can have at most %u records", UINT32_MAX);
    pm_sort_item *items = job->places.failed ? NULL : calloc(2 * count + 1, sizeof *items);
    if (!items)
        return pm_fail_memory(err);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            uint32_t index = pass ? items[i].value : (uint32_t)i;
            items[i] = (pm_sort_item){pm_rows_number(rows_at(job, places[index]),
                                                     pass ? PM_ROW_READING : PM_ROW_PLACE,
                                                     places[index].doc),
                                      index};
        }
        pm_radix_sort(items, items + count, count);
    }
    place *ordered = (place *)(void *)(items + count);
    for (size_t i = 0; i < count; i++)
        ordered[i] = places[items[i].value];
    pm_buffer_assign(&job->places, pm_slice_at(ordered, count * sizeof *ordered));
    free(items);
    return 0;
}

static bool is_full_text(pm_slice key)
{
    return (pm_field_traits(key) & PM_FIELD_PROSE) && !pm_slice_equal(key, pm_slice_of("abstract"));
}

/* Neighbours in load order lie in different partitions, so a chunk is read as it is stored. */
static int write_chunk(void *context, unsigned worker, size_t index, pm_error *err)
{
    (void)worker;
    export_job *job = context;
    chunk *c = &job->chunks[index];
    const place *places = PM_ITEMS(place, &job->places) + c->first;
    size_t count = c->end - c->first;
    pm_sort_item *items = pm_buffer_zeroed(&c->sorted, 2 * count * sizeof *items);
    pm_range *ranges = pm_buffer_zeroed(&c->ranges, count * sizeof *ranges);
    if (!items || !ranges)
        return pm_fail_memory(err);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (pm_sort_item){(uint64_t)places[i].segment << 32 | places[i].doc, i};
    pm_radix_sort(items, items + count, count);

    pm_record_source source = {job->snapshot, .reader = &c->reader, job->is_public};
    c->unordered.size = c->text.size = 0;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        place at = places[items[i].value];
        pm_record *record;
        size_t start = c->unordered.size;
        rc = pm_read_next_record(
            &record, &source, (pm_address){pm_snapshot_segment(job->snapshot, at.segment), at.doc},
            err);
        if (rc == 0 && job->omits_text)
            pm_record_drop(record, is_full_text);
        if (rc == 0)
            job->write(&c->exporter, record);
        if (job->write != pm_write_shape &&
            pm_rows_number(rows_at(job, at), PM_ROW_OUTLINE_SIZE, at.doc))
            pm_losses_add(&c->exporter.losses, "XML documents", "their elements are left out", 1);
        ranges[items[i].value] = (pm_range){start, c->unordered.size};
        pm_record_free(record);
    }
    pm_record_source_free(&source);
    for (size_t i = 0; rc == 0 && !c->unordered.failed && i < count; i++)
        pm_buffer_append(&c->text, c->unordered.data + ranges[i].start,
                         ranges[i].end - ranges[i].start);
    return rc == 0 && (c->unordered.failed || c->text.failed || c->exporter.scratch.failed)
               ? pm_fail_memory(err)
               : rc;
}

static size_t end_of_chunk(const export_job *job, size_t first)
{
    size_t end = first;
    for (size_t bytes = 0;
         end < PM_MIN(PM_COUNT(place, &job->places), first + CHUNK_RECORDS) && bytes < CHUNK_BYTES;
         end++) {
        place at = PM_ITEMS(place, &job->places)[end];
        bytes += pm_rows_number(rows_at(job, at), PM_ROW_BODY_SIZE, at.doc) + job->columns.count;
    }
    return end;
}

typedef struct {
    pm_write_fn write;
    void *context;
} outlet;

static int hand_on(void *context, pm_slice key, pm_slice bytes, pm_error *err)
{
    (void)key;
    const outlet *to = context;
    bool stops =
        bytes.size > 0 && to->write((const char *)bytes.data, bytes.size, to->context) != 0;
    return stops ? pm_fail(err, PM_ECANCELED, "the export was cancelled") : 0;
}

/* In a cluster its records are merged one by one with those of the other ranks. */
static int pass_chunk(const export_job *job, const chunk *c, pm_funnel *funnel, pm_error *err)
{
    pm_slice text = pm_buffer_slice(&c->text);
    if (!job->snapshot->cluster)
        return pm_funnel_put(funnel, pm_slice_of(NULL), text, err);
    pm_buffer key = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < c->end - c->first; i++) {
        place at = PM_ITEMS(place, &job->places)[c->first + i];
        pm_range range = PM_ITEMS(pm_range, &c->ranges)[i];
        key.size = 0;
        pm_write_order_key(&key, pm_rows_order(rows_at(job, at), at.doc));
        rc = key.failed ? pm_fail_memory(err)
                        : pm_funnel_put(funnel, pm_buffer_slice(&key),
                                        pm_slice_at(text.data, range.end - range.start), err);
        text = pm_slice_from(text, range.end - range.start);
    }
    pm_buffer_free(&key);
    return rc;
}

static int write_records(export_job *job, pm_record_writer writer, outlet to, pm_error *err)
{
    job->write = writer;
    pm_funnel funnel;
    int rc = pm_funnel_open(&funnel, job->snapshot->cluster, hand_on, &to, err);
    for (size_t next = 0, count; rc == 0 && next < PM_COUNT(place, &job->places);) {
        for (count = 0; count < job->chunk_count && next < PM_COUNT(place, &job->places); count++) {
            job->chunks[count].first = next;
            job->chunks[count].end = next = end_of_chunk(job, next);
        }
        rc = pm_crew_run_heavy(job->crew, count, write_chunk, job, err);
        for (size_t i = 0; rc == 0 && i < count; i++)
            rc = pass_chunk(job, &job->chunks[i], &funnel, err);
    }
    return pm_funnel_close(&funnel, rc, err);
}

static int take_shapes(const char *bytes, size_t size, void *columns)
{
    pm_table_add_shapes(columns, pm_slice_at(bytes, size));
    return 0;
}

static int find_columns(export_job *job, pm_error *err)
{
    pm_cluster *cluster = job->snapshot->cluster;
    pm_buffer shape = {0};
    int rc = write_records(job, pm_write_shape, (outlet){take_shapes, &job->columns}, err);
    if (rc == 0 && cluster) {
        pm_write_table_shape(&shape, &job->columns);
        if ((rc = pm_cluster_share(&shape, cluster, err)) == 0)
            pm_table_add_shapes(&job->columns, pm_buffer_slice(&shape));
    }
    pm_buffer_free(&shape);
    return rc;
}

static int write_document(export_job *job, const pm_export_format *format, pm_write_fn write,
                          void *context, pm_error *err)
{
    for (chunk *c = job->chunks; c < job->chunks + job->chunk_count; c++)
        c->exporter = (pm_exporter){&c->unordered, .columns = &job->columns};
    pm_buffer header = {0};
    outlet to = {write, context};
    int rc = 0;
    if (format->is_table && (rc = find_columns(job, err)) == 0)
        rc = pm_write_table_header(&header, &job->columns, err);
    if (rc == 0)
        rc = hand_on(&to, pm_slice_of(NULL),
                     format->is_table ? pm_buffer_slice(&header) : pm_slice_of(format->opening),
                     err);
    if (rc == 0)
        rc = write_records(job, format->write, to, err);
    pm_buffer_free(&header);
    return rc < 0 ? rc : hand_on(&to, pm_slice_of(NULL), pm_slice_of(format->closing), err);
}

static int by_field(const void *a, const void *b)
{
    const pm_export_loss *left = a;
    const pm_export_loss *right = b;
    int order = strcmp(left->field, right->field);
    return order ? order : strcmp(left->what, right->what);
}

/* Adds up the losses of every chunk and rank. */
static int sum_losses(pm_losses *all, const export_job *job, pm_error *err)
{
    pm_buffer listed = {0};
    for (const chunk *c = job->chunks; c < job->chunks + job->chunk_count; c++) {
        const pm_losses *some = &c->exporter.losses;
        listed.failed |= some->counts.failed;
        for (uint32_t i = 0; i < PM_COUNT(uint64_t, &some->counts); i++) {
            pm_write_sized(&listed, pm_interner_string(&some->kinds, i));
            pm_write_varint(&listed, PM_ITEMS(uint64_t, &some->counts)[i]);
        }
    }
    int rc = pm_cluster_share(&listed, job->snapshot->cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&listed)); rc == 0 && pm_reader_more(&in);) {
        const char *field = (const char *)pm_read_sized(&in).data;
        pm_losses_add(all, field, field + strlen(field) + 1, pm_read_varint(&in));
    }
    pm_buffer_free(&listed);
    return rc;
}

static pm_export_report *make_report(const pm_losses *all, uint64_t records, const char *hint)
{
    size_t count = PM_COUNT(uint64_t, &all->counts);
    pm_export_report *report = all->counts.failed
                                   ? NULL
                                   : malloc(sizeof *report + count * (sizeof(pm_export_loss) + 1) +
                                            all->kinds.text.size + pm_slice_of(hint).size + 1);
    if (!report)
        return NULL;
    pm_export_loss *losses = (pm_export_loss *)(report + 1);
    char *strings = (char *)(losses + count);
    for (uint32_t i = 0; i < count; i++) {
        const char *field = pm_copy_string(&strings, pm_interner_string(&all->kinds, i));
        losses[i] =
            (pm_export_loss){field, field + strlen(field) + 1, PM_ITEMS(uint64_t, &all->counts)[i]};
    }
    qsort(losses, count, sizeof *losses, by_field);
    *report = (pm_export_report){records, losses, count,
                                 hint ? pm_copy_string(&strings, pm_slice_of(hint)) : NULL};
    return report;
}

static void free_job(export_job *job)
{
    for (chunk *c = job->chunks; c && c < job->chunks + job->chunk_count; c++) {
        pm_stored_reader_free(&c->reader);
        pm_losses_free(&c->exporter.losses);
        PM_FREE_BUFFERS(&c->exporter.scratch, &c->sorted, &c->unordered, &c->ranges, &c->text);
    }
    free(job->chunks);
    pm_table_columns_free(&job->columns);
    pm_buffer_free(&job->places);
    pm_snapshot_release(job->snapshot);
}

static int run_job(pm_export_report **out, export_job *job, const pm_export_format *format,
                   const char *hint, pm_write_fn write, void *context, pm_error *err)
{
    job->chunk_count = (size_t)CHUNKS_PER_THREAD * pm_crew_size(job->crew);
    job->chunks = job->places.failed ? NULL : calloc(job->chunk_count, sizeof *job->chunks);
    int rc = job->chunks ? write_document(job, format, write, context, err) : pm_fail_memory(err);
    pm_losses losses = {0};
    uint64_t records = PM_COUNT(place, &job->places);
    rc = rc < 0 ? rc : sum_losses(&losses, job, err);
    rc = rc < 0 ? rc : pm_cluster_sum(&records, 1, job->snapshot->cluster, err);
    if (rc == 0 && out && !(*out = make_report(&losses, records, hint)))
        rc = pm_fail_memory(err);
    pm_losses_free(&losses);
    return rc;
}

int pm_export(pm_export_report **out, pm_library *lib, const pm_export_options *opts,
              pm_write_fn write, void *context, pm_error *err)
{
    if (out)
        *out = NULL;
    pm_export_options options;
    const pm_export_format *format = NULL;
    pm_hits *hits = NULL;
    int rc = pm_copy_options(&options, sizeof options, opts, err);
    if (rc == 0)
        rc = pm_export_format_named(&format, options.format ? options.format : "jsonl", err);
    if (rc < 0 || (options.query &&
                   (rc = pm_find_own_hits(&hits, lib, options.query, options.flags, err)) < 0))
        return pm_cluster_conclude(lib->cluster, rc, err);

    export_job job = {hits ? pm_snapshot_retain(hits->searcher->snapshot)
                           : pm_library_snapshot(lib),
                      .crew = &lib->crew};
    if (hits)
        list_hits(&job, hits);
    else
        list_live(&job);
    if ((rc = put_in_load_order(&job, err)) == 0)
        rc = run_job(out, &job, format, hits ? pm_hits_hint(hits) : NULL, write, context, err);
    free_job(&job);
    pm_hits_free(hits);
    if ((rc = pm_cluster_conclude(lib->cluster, rc, err)) < 0 && out) {
        free(*out);
        *out = NULL;
    }
    return rc;
}

int pm_hits_export(pm_export_report **out, const pm_hits *hits, const char *format, unsigned flags,
                   pm_write_fn write, void *context, pm_error *err)
{
    if (out)
        *out = NULL;
    const pm_export_format *named;
    int rc = pm_export_format_named(&named, format, err);
    if (rc < 0)
        return rc;
    export_job job = {pm_snapshot_retain(hits->searcher->snapshot), .is_public = hits->is_public,
                      .omits_text = flags & PM_EXPORT_NO_TEXT};
    list_hits(&job, hits);
    rc = run_job(out, &job, named, pm_hits_hint(hits), write, context, err);
    free_job(&job);
    return rc;
}

void pm_export_report_free(pm_export_report *report)
{
    free(report);
}
