/* A round: the sources that one commit takes in, whole. A load is one round or, if long, several.
 */
#ifndef PM_LOAD_ROUND_H
#define PM_LOAD_ROUND_H

#include "index/catalog.h"
#include "index/transaction.h"
#include "input/content.h"
#include "load/ledger.h"
#include "load/load.h"

/* What lasts from round to round. */
typedef struct {
    const pm_load_input *input;
    const pm_load_options *options;
    pm_content_options content;
    pm_slice id_field; /* as a key */
    uint64_t options_hash;
    uint64_t loaded_at;
    double started;
    pm_walk walk;
    uint64_t sources_met;
    bool ended, has_stream;
    uint64_t bytes_found, records_read;
    pm_ledger ledger;
} pm_load_state;

/* One reading of one source. Its counts change through pm_ledger_add(). */
typedef struct {
    pm_source source;
    uint64_t sequence, reading;
    pm_source_state state; /* as it will be remembered */
    bool read_before, skipped, is_one_record;
    uint64_t rejected;
    uint64_t without_id;     /* records that lack the field named for ids */
    uint64_t held_elsewhere; /* duplicates of another source's records, which may yet change */
    uint64_t kept, vanished; /* of the records that it held when it was last read */
    pm_buffer left_before, left_now; /* pm_order: records of the library that have left it */
    pm_buffer lines_before; /* uint64_t, by shard; until the reading ends, the shard's own lines */
} pm_job;

typedef struct {
    pm_load_state *load;
    pm_transaction transaction;
    pm_buffer jobs;
} pm_round;

/* A record's place is its shard and, below that, its line within the shard. */
enum { PM_PLACE_LINE_BITS = 32 };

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

/* The job in which a record of this round was read. */
static inline pm_job *pm_round_job_of(const pm_round *round, pm_order order)
{
    return pm_round_job(round, order.reading - pm_round_job(round, 0)->reading);
}

/* Once every shard has been read, turns the counts of lines into running totals. */
void pm_job_total_lines(pm_job *job);
uint64_t pm_job_line_number(const pm_job *job, uint64_t place);

#define PM_WHOLE_SOURCE UINT64_MAX

pm_subject pm_job_subject(const pm_job *job, uint64_t place);
void pm_round_reject(pm_round *round, pm_job *job, uint64_t place, const char *reason);

#endif
