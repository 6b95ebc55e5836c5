/* Reads a few thousand records, spread evenly over a round's input, before any is placed. */
#include "input/edits.h"
#include "input/readers.h"
#include "input/reading.h"
#include "load/placer.h"

#include <stdlib.h>

enum { SAMPLE_SIZE = 4096, SAMPLED_FILES = 512, STORED_RUN = 8 };

typedef struct {
    pm_round *round;
    pm_placer placer;
    pm_reading reading;
    pm_sample sample;
    const pm_job *job;
    uint64_t bytes_taken; /* about those of the sampled records */
} sampler;

static void add_keys(sampler *s, pm_slice id)
{
    s->sample.size++;
    for (unsigned i = 0; i < s->round->transaction.base->placement.field_count; i++)
        pm_write_sized(&s->sample.keys[i], pm_placer_key(&s->placer, &s->reading.draft, id, i));
}

/* What cannot be read is passed over here, and reported when it is loaded. */
static void add_draft(sampler *s, const pm_job *job, pm_slice id)
{
    pm_id_rules rules = pm_job_id_rules(s->round, job, id);
    if (pm_draft_finish(&s->reading.draft, &rules, NULL) == 0)
        add_keys(s, pm_buffer_slice(&s->reading.draft.id));
}

static int take_first(pm_reading *reading, const pm_origin *origin, pm_error *err)
{
    enum { MARKUP_OF_VALUE = 6 };
    sampler *s = reading->context;
    size_t size =
        reading->draft.size + MARKUP_OF_VALUE * PM_COUNT(pm_draft_value, &reading->draft.values);
    s->bytes_taken += origin->is_whole ? reading->portion->weight : size;
    add_draft(s, s->job, origin->id);
    return pm_fail(err, PM_ECANCELED, "one record of a portion is enough");
}

static void ignore(pm_reading *reading, const pm_finding *finding)
{
    (void)reading;
    (void)finding;
}

/* Has the source cut every `spacing` bytes, and takes the first record of each portion. Members of
 * an archive are portions however small they are, so they are thinned out by their weight. */
static int sample_source(sampler *s, const pm_job *job, size_t spacing, pm_error *err)
{
    pm_read_options options = s->round->load->reading;
    options.portion_size = spacing;
    options.is_sample = true;
    pm_feed feed = pm_job_feed(job, &options);
    pm_spool carried = {.folder = options.scratch};
    pm_portion portion;
    s->job = job;
    int rc;
    for (uint64_t credit = spacing; (rc = pm_feed_next(&portion, &feed, &carried, err)) > 0;) {
        credit += portion.weight;
        if (credit >= spacing) {
            credit -= spacing;
            rc = pm_read_portion(&s->reading, &portion, err);
        }
        pm_portion_release(&portion);
        if (rc < 0 && rc != PM_ECANCELED)
            break;
    }
    pm_feed_close(&feed);
    pm_spool_free(&carried);
    return rc;
}

/* A stream can be read only once, so it is read whole, and kept for the coordinator. */
static int keep_stream(pm_round *round, pm_job *job, pm_error *err)
{
    job->kept_content = malloc(sizeof *job->kept_content);
    if (!job->kept_content)
        return pm_fail_memory(err);
    pm_content *kept = job->kept_content;
    *kept = pm_content_lent(pm_slice_of(NULL), round->load->reading.scratch);
    pm_error failure;
    int rc = pm_content_open(kept, &job->source, false, &failure);
    if (rc == 0)
        rc = pm_content_read_all(kept, SIZE_MAX, &failure);
    job->source.stamp.size = kept->bytes.size;
    if (!pm_is_fault_of_source(rc))
        return rc < 0 ? pm_error_forward(err, &failure) : 0;
    pm_round_reject(round, job, PM_WHOLE_SOURCE, failure.message);
    kept->bytes.size = 0;
    return 0;
}

static int sample_sources(uint64_t *records, sampler *s, pm_error *err)
{
    pm_round *round = s->round;
    size_t count = pm_round_size(round);
    size_t stride = pm_divide_up(count, SAMPLED_FILES);
    uint64_t bytes = 0;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        pm_job *job = pm_round_job(round, i);
        if (job->turn == 0 && job->source.kind == PM_SOURCE_STREAM)
            rc = keep_stream(round, job, err);
        bytes += job->turn == 0 ? job->source.stamp.size : 0;
    }
    if (rc == 0)
        rc = pm_cluster_sum(&bytes, 1, round->load->cluster, err);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        /* A small file stands for those beside it that are passed over. */
        const pm_job *job = pm_round_job(round, i);
        bool is_small = job->source.stamp.size < bytes / SAMPLED_FILES;
        if (job->turn == 0 && (!is_small || i % stride == 0))
            rc = sample_source(s, job, bytes / SAMPLE_SIZE / (is_small ? stride : 1), err);
    }
    uint64_t taken[] = {s->bytes_taken, s->sample.size};
    if (rc == 0)
        rc = pm_cluster_sum(taken, PM_LENGTH(taken), round->load->cluster, err);
    *records = (uint64_t)((double)bytes / (double)(taken[0] + 1) * (double)taken[1]);
    return rc;
}

static void sample_memory(sampler *s, const pm_load_input *input)
{
    for (size_t i = 0; i < input->count; i += pm_divide_up(input->count, SAMPLE_SIZE)) {
        pm_draft_clear(&s->reading.draft);
        if (pm_read_memory(&s->reading.draft, &input->records[i], NULL) == 0)
            add_draft(s, pm_round_job(s->round, 0), pm_slice_of(input->records[i].id));
    }
}

/* Neighbours are stored together, so they are taken in runs. */
static int sample_library(sampler *s, pm_error *err)
{
    pm_snapshot *library = s->round->transaction.base;
    uint64_t spacing = library->whole.records / SAMPLE_SIZE + 1;
    pm_buffer body = {0};
    for (uint64_t i = 0, seen = 0; i < pm_snapshot_size(library); i++) {
        const pm_segment *segment = pm_snapshot_segment(library, i);
        pm_row_reader rows;
        pm_row_reader_open(&rows, &segment->rows);
        for (uint32_t doc = 0; doc < segment->doc_count; doc++) {
            if (!pm_segment_is_live(segment, doc) || seen++ / STORED_RUN % spacing)
                continue;
            pm_row row = pm_row_read(&rows, doc);
            pm_snapshot_read_body(&body, library, segment, row.body);
            if (!body.failed && pm_draft_restore(&s->reading.draft, &body))
                add_keys(s, row.head.id);
        }
    }
    int rc = body.failed ? pm_fail_memory(err) : 0;
    pm_buffer_free(&body);
    return rc;
}

/* The largest class first, each to the partition that has least so far. */
static int deal_classes(pm_round *round, const pm_sample *sample, pm_error *err)
{
    pm_class_tree *classes = &round->classes;
    unsigned partitions = round->transaction.base->placement.partitions;
    uint32_t count = pm_class_count(classes);
    uint64_t loads[PM_PARTITION_LIMIT] = {0};
    pm_sort_item *sizes = calloc(2 * (size_t)count + 1, sizeof *sizes);
    if (!sizes)
        return pm_fail_memory(err);
    for (uint32_t i = 0; i < count; i++)
        sizes[i].value = i;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&sample->keys[0])); pm_reader_more(&in);) {
        pm_slice key = pm_read_sized(&in);
        uint32_t number = pm_class_find(classes, key);
        if (number != PM_NO_CLASS)
            sizes[number].key++;
        else if (key.size > 0)
            loads[pm_place_by_hash(pm_id_hash(key), partitions)]++;
    }
    pm_radix_sort(sizes, sizes + count, count);
    for (uint32_t i = count; i-- > 0;) {
        unsigned owner = pm_least_loaded(loads, partitions);
        loads[owner] += sizes[i].key;
        pm_class_at(classes, sizes[i].value)->owner = sizes[i].key ? owner : PM_NO_OWNER;
    }
    round->classes_changed = count > 0;
    free(sizes);
    return 0;
}

static int share_sample(pm_sample *sample, const pm_snapshot *library, pm_error *err)
{
    int rc = pm_cluster_sum(&sample->size, 1, library->cluster, err);
    for (unsigned i = 0; rc == 0 && i < library->placement.field_count; i++)
        rc = pm_cluster_share(&sample->keys[i], library->cluster, err);
    return rc;
}

int pm_round_sample(pm_round *round, pm_error *err)
{
    const pm_load_input *input = round->load->input;
    pm_snapshot *library = round->transaction.base;
    bool deals = input->work == PM_REBALANCING && pm_placement_is(&library->placement, "class");
    if (input->work == PM_EDITING || !(deals || pm_placement_wants_sample(&library->placement)))
        return 0;
    sampler s = {round, {.round = round}, .reading = {take_first, ignore, .context = &s}};
    uint64_t records = input->records ? input->count : library->whole.records;
    int rc = 0;
    if (input->work == PM_REBALANCING)
        rc = sample_library(&s, err);
    else if (input->records)
        sample_memory(&s, input);
    else
        rc = sample_sources(&records, &s, err);
    if (rc == 0)
        rc = share_sample(&s.sample, library, err);
    if (rc == 0)
        rc = deals ? deal_classes(round, &s.sample, err)
                   : pm_placement_cut(&library->placement, &s.sample, records, err);
    if (rc == 0 && !deals)
        pm_catalog_put_setting(&round->transaction.changes, PM_CUTS_KEY,
                               &library->placement.stored);
    pm_sample_free(&s.sample);
    pm_reading_free(&s.reading);
    pm_placer_free(&s.placer);
    return rc;
}
