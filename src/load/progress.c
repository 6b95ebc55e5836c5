#include "load/progress.h"

#define PROGRESS_SECONDS 0.1

/* A byte is read and indexed as it comes, but inverted only when its segment is written, and in a
 * large round merged at the end. These are the measured times of the last two, against the first.
 */
#define WRITING_COST 0.55
#define MERGING_COST 0.55

/* About how many bytes of prose fill a byte of a processor's memory; and how many segments of a
 * partition are merged. */
#define BYTES_PER_MEMORY 0.7
enum { MERGED_SEGMENTS = 8 };

static double share_done(const pm_pipeline *pipeline, double read)
{
    const pm_round *round = pipeline->coordinator.round;
    double indexed = 1;
    double written = 0;
    for (unsigned i = 0; i < pipeline->partitions; i++) {
        indexed += (double)pipeline->processors[i].bytes_indexed;
        written += (double)pipeline->processors[i].bytes_written;
    }
    double total = (double)round->load->bytes_found;
    double earlier = (double)round->bytes_before;
    bool merges =
        total - earlier > (MERGED_SEGMENTS - 1) * BYTES_PER_MEMORY * (double)pipeline->index_memory;
    double whole_cost = 1 + WRITING_COST + (merges ? MERGING_COST : 0);
    double share =
        (earlier + (read - earlier) * (1 + WRITING_COST * written / indexed) / whole_cost) / total;
    return PM_CLAMP(share, 0, 1);
}

int pm_report_progress(pm_pipeline *pipeline, pm_error *err)
{
    pm_load_state *load = pipeline->coordinator.round->load;
    double seconds = load->options->progress ? pm_now() - load->started : 0;
    if (!load->options->progress ||
        (load->last_progress > 0 && seconds - load->last_progress < PROGRESS_SECONDS))
        return 0;
    load->last_progress = seconds;
    pm_progress progress = {__atomic_load_n(&load->ledger.counts.bytes, __ATOMIC_RELAXED),
                            load->has_stream ? 0 : load->bytes_found,
                            __atomic_load_n(&load->records_read, __ATOMIC_RELAXED),
                            seconds,
                            0,
                            -1};
    if (load->bytes_dealt > 0) { /* the other ranks are taken to have come as far */
        double scale = (double)load->bytes_found / (double)load->bytes_dealt;
        progress.bytes = (uint64_t)(scale * (double)progress.bytes);
        progress.records = (uint64_t)(scale * (double)progress.records);
    }
    if (progress.total_bytes > 0) {
        /* Within a round it never goes back. */
        double share = share_done(pipeline, (double)progress.bytes);
        progress.share = pipeline->share_done = PM_MAX(share, pipeline->share_done);
        pm_pace_note(&load->pace, progress.share, seconds);
        progress.seconds_left = pm_pace_seconds_left(&load->pace, PM_BEST_PACE_RULE, seconds);
    }
    if (load->options->progress(&progress, load->options->progress_context) == 0)
        return 0;
    return pm_fail(err, PM_ECANCELED, "the load was cancelled");
}
