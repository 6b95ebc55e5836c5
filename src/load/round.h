/* A round: the sources that one commit takes in, whole. A load is one round or, if long, several.
 */
#ifndef PM_LOAD_ROUND_H
#define PM_LOAD_ROUND_H

#include "base/sort.h"
#include "forecast/pace.h"
#include "index/catalog.h"
#include "index/transaction.h"
#include "input/feed.h"
#include "load/census.h"
#include "load/id_filter.h"
#include "load/ledger.h"
#include "load/load.h"
#include "load/moves.h"
#include "load/shards.h"

enum { PM_UNIT_KINDS = 32, PM_UNIT_SIZE = 32 };

/* What lasts from round to round. */
typedef struct {
    const pm_load_input *input;
    const pm_load_options *options;
    pm_read_options reading;
    cpu_set_t cpus;
    uint64_t options_hash;
    uint64_t loaded_at;
    double started;
    pm_cluster *cluster;
    pm_walk walk;
    pm_census census;                        /* in a cluster, in place of the walk */
    char units[PM_UNIT_KINDS][PM_UNIT_SIZE]; /* that other ranks' accounts have named */
    uint64_t sources_met;
    bool ended, has_stream;
    uint64_t bytes_found, records_read;
    uint64_t bytes_dealt;  /* of those found, to this rank */
    uint64_t first_source; /* the number that it gave its first new one */
    pm_buffer files_met;   /* a bitmap, by the number of a source */
    pm_buffer claimed;     /* pm_order: stored records whose ids other sources have too */
    double last_progress;
    pm_pace pace;
    pm_ledger ledger, unheard;
} pm_load_state;

/* For what every rank finds out alike, and which is to be counted once. */
static inline pm_ledger *pm_load_common_ledger(pm_load_state *load)
{
    return pm_cluster_leads(load->cluster) ? &load->ledger : &load->unheard;
}

static inline const pm_interner *pm_load_gone_sources(const pm_load_state *load)
{
    return load->cluster ? &load->census.gone : NULL;
}

static inline bool pm_load_has_met(const pm_load_state *load, uint64_t source)
{
    return source / 8 < load->files_met.size && load->files_met.data[source / 8] >> source % 8 & 1;
}

/* Whether the caller has asked it to commit the sources that it has read, and leave the rest. */
static inline bool pm_load_is_stopping(const pm_load_state *load)
{
    const pm_load_input *input = load->input;
    return load->options->stop && __atomic_load_n(load->options->stop, __ATOMIC_RELAXED) &&
           input->work == PM_LOADING && input->sources && !input->new_class;
}

/* Whether a file that has been read before can be passed over. */
bool pm_load_can_skip(const pm_load_state *load, const pm_source *file,
                      const pm_source_state *state, uint32_t filed_under);

/* After the last round. */
int pm_review_absent(pm_load_state *load, pm_store *store, pm_error *err);

#define PM_NO_TURN UINT32_MAX

/* One reading of one source. Its counts change through pm_ledger_add(). */
typedef struct {
    pm_source source;
    uint64_t sequence, reading;
    pm_source_state state;    /* as it will be remembered */
    pm_content *kept_content; /* a stream that was read to be sampled */
    pm_rank_set holders;
    uint32_t readers, turn; /* how many ranks share its shards, and this one's place among them */
    uint64_t cuts;          /* a hash of where it has been cut */
    bool read_before, skipped;
    bool is_left; /* for the next load, because this one was stopped */
    uint64_t rejected;
    uint64_t without_id;     /* records that lack the field named for ids */
    uint64_t held_elsewhere; /* duplicates of another source's records, which may yet change */
    uint64_t kept, vanished; /* of the records that it held when it was last read */
    pm_buffer left_before, left_now; /* pm_order: records of the library that have left it */
    pm_buffer shards;                /* pm_shard_account */
} pm_job;

/* A stored record, and an edit for it; or in a rebalance, the first of a run of records. */
typedef struct {
    pm_address address;
    uint32_t line, rank; /* of its edit; or in a meeting, where it is to go */
    size_t edit_at, edit_size;
} pm_rewrite;

enum { PM_REWRITE_RUN = 1024 };

static inline bool pm_rewrites_share_record(const pm_rewrite *a, const pm_rewrite *b)
{
    return a->address.segment == b->address.segment && a->address.doc == b->address.doc;
}

/* Into the order in which their records lie. */
void pm_sort_rewrites(pm_buffer *rewrites);

/* Only a load in a cluster has more than the first: see load/meeting.h. */
typedef enum { PM_PASS_FIRST, PM_PASS_MEETING, PM_PASS_HOMING } pm_pass;

typedef struct {
    pm_load_state *load;
    pm_transaction transaction;
    pm_pass pass;
    double started;
    uint64_t bytes_before; /* found by earlier rounds */
    pm_buffer jobs;
    pm_moves moves;
    pm_id_filter stored_ids;
    pm_buffer rewrites, edits, unplaced;
    pm_class_tree classes; /* read for a load, or for placement by class */
    bool classes_changed;
    atomic_bool has_withdrawn; /* some records, with their document or to another rank */
    atomic_bool has_deletions; /* records with PM_RECORD_DELETION */
    uint32_t filed_under;      /* the class that the options name, or PM_NO_CLASS */
} pm_round;

/* Takes the next sources that need reading. Call pm_round_end() whatever the result. */
int pm_round_begin(pm_round *round, pm_load_state *load, pm_store *store, pm_error *err);
int pm_round_commit(pm_round *round, pm_error *err);
void pm_round_end(pm_round *round);

static inline size_t pm_round_size(const pm_round *round)
{
    return PM_COUNT(pm_job, &round->jobs);
}

static inline pm_job *pm_round_job(const pm_round *round, size_t index)
{
    return PM_ITEMS(pm_job, &round->jobs) + index;
}

/* Any thread may call it. */
static inline void pm_round_put_tombstones(pm_round *round, pm_slice id,
                                           const pm_buffer *tombstones)
{
    pthread_mutex_lock(&round->transaction.mutex);
    pm_catalog_put_tombstones(&round->transaction.changes, id, tombstones);
    pthread_mutex_unlock(&round->transaction.mutex);
}

/* The job in which a record of this round was read. */
static inline pm_job *pm_round_job_of(const pm_round *round, pm_order order)
{
    return pm_round_job(round, order.reading - pm_round_job(round, 0)->reading);
}

static inline pm_feed pm_job_feed(const pm_job *job, const pm_read_options *options)
{
    return (pm_feed){&job->source, options,
                     .lent = job->kept_content ? &job->kept_content->bytes : NULL};
}

/* Once every shard has been read, numbers their units, and withdraws what has been refused. */
void pm_round_close_job(pm_round *round, pm_job *job);

#define PM_WHOLE_SOURCE UINT64_MAX

/* Unless the place is PM_WHOLE_SOURCE, these are for when no shard of the job is being read. */
uint64_t pm_job_unit_number(const pm_job *job, uint64_t place);
pm_subject pm_job_subject(const pm_job *job, uint64_t place);
void pm_round_reject(pm_round *round, pm_job *job, uint64_t place, const char *reason);

pm_id_rules pm_job_id_rules(const pm_round *round, const pm_job *job, pm_slice given);

/* Parts of pm_round_begin(). */
int pm_round_prepare_class(pm_round *round, pm_error *err);
int pm_round_stage(pm_round *round, pm_error *err);

#endif
