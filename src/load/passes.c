#include "load/passes.h"

#include "load/dealing.h"
#include "load/meeting.h"
#include "load/pipeline.h"
#include "load/resolve.h"

typedef struct {
    pm_round *round;
    bool is_load; /* stored records keep their ids, so only a load proper has any to resolve */
    pm_pipeline pipeline;
    pm_resolver resolver;
} round_work;

static int close_job(void *context, unsigned job, pm_error *err)
{
    (void)err;
    pm_round_close_job(context, pm_round_job(context, job));
    return 0;
}

static int settle_partition(void *context, unsigned partition, pm_error *err)
{
    round_work *work = context;
    const pm_pipeline *pipeline = &work->pipeline;
    size_t memory = pipeline->index_memory / PM_MIN(pipeline->threads, pipeline->own_partitions);
    pm_workplace place = pm_transaction_workplace(&work->round->transaction, partition, memory);
    return pm_transaction_settle(&work->round->transaction, &place, err);
}

static int settle_moves(void *context, unsigned index, pm_error *err)
{
    (void)index;
    pm_round *round = context;
    uint64_t moved;
    int rc = pm_moves_settle(&moved, &round->moves, err);
    round->load->ledger.counts.added -= moved;
    round->load->ledger.counts.moved += moved;
    return rc;
}

static int share_counts(void *resolver, unsigned index, pm_error *err)
{
    (void)index;
    return pm_resolver_share_counts(resolver, err);
}

/* The phases, which every member of a team goes through. */

static void index_records(const pm_member *member, void *context)
{
    pm_pipeline_work(&((round_work *)context)->pipeline, member);
}

static void resolve_ids(const pm_member *member, void *context)
{
    round_work *work = context;
    pm_team *team = member->team;
    unsigned segments = (unsigned)pm_snapshot_size(work->round->transaction.base);
    pm_team_share(team, (unsigned)pm_round_size(work->round), close_job, work->round);
    pm_team_share(team, work->resolver.ranges, pm_resolve_range, &work->resolver);
    pm_team_share(team, 1, settle_moves, work->round);
    pm_team_share(team, segments, pm_count_vanished, &work->resolver);
    pm_team_share(team, 1, share_counts, &work->resolver);
    pm_team_share(team, segments, pm_settle_vanished, &work->resolver);
}

static void settle_partitions(const pm_member *member, void *context)
{
    round_work *work = context;
    pm_team_share(member->team, work->pipeline.partitions, settle_partition, work);
}

static void do_all_phases(const pm_member *member, void *context)
{
    index_records(member, context);
    if (((round_work *)context)->is_load)
        resolve_ids(member, context);
    settle_partitions(member, context);
}

static int run_pass(round_work *work, pm_team_work phases, pm_error *err)
{
    int rc = pm_pipeline_init(&work->pipeline, work->round, err);
    if (rc == 0)
        rc = pm_team_run(work->pipeline.threads, phases, work, err);
    return pm_pipeline_close(&work->pipeline, rc, err);
}

static int resolve_in_cluster(round_work *work, pm_error *err)
{
    pm_round *round = work->round;
    pm_meeting meeting;
    int rc = pm_round_share_readings(round, err);
    int meets = rc < 0 ? rc : pm_stage_meeting(&meeting, round, err);
    rc = meets > 0 ? run_pass(work, index_records, err) : meets;
    if (rc == 0)
        rc = pm_team_run(work->pipeline.threads, resolve_ids, work, err);
    if (rc == 0)
        rc = pm_round_share_leavers(round, err);
    if (rc == 0 && meets > 0 && (rc = pm_stage_homing(&meeting, round, err)) > 0)
        rc = run_pass(work, index_records, err);
    return rc;
}

/* The mail must be closed before a step is taken, so here each phase has a team of its own. */
static int work_in_cluster(round_work *work, pm_error *err)
{
    int rc = run_pass(work, index_records, err);
    if (rc == 0 && work->is_load)
        rc = resolve_in_cluster(work, err);
    return rc < 0 ? rc : pm_team_run(work->pipeline.threads, settle_partitions, work, err);
}

int pm_round_work(pm_round *round, pm_error *err)
{
    round_work work = {round, .is_load = round->load->input->work == PM_LOADING};
    int rc = work.is_load ? pm_resolver_init(&work.resolver, round, err) : 0;
    if (rc == 0)
        rc = round->load->cluster ? work_in_cluster(&work, err)
                                  : run_pass(&work, do_all_phases, err);
    pm_resolver_free(&work.resolver);
    return rc;
}
