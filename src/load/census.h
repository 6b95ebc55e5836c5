/* The sources of a load in a cluster. Each rank walks what it can see of the arguments, and the
 * lists are joined into one, which is the same on every rank and has each file once. */
#ifndef PM_LOAD_CENSUS_H
#define PM_LOAD_CENSUS_H

#include "base/bits.h"
#include "base/interner.h"
#include "input/walk.h"
#include "store/store.h"

typedef struct {
    uint64_t bits[PM_RANK_LIMIT / 64];
} pm_rank_set;

/* It starts as {0}. */
typedef struct {
    pm_cluster *cluster;
    pm_buffer sources; /* pm_counted_source */
    size_t next;
    pm_letters walks;  /* which those lend from */
    pm_interner names; /* that have been given */
    pm_interner gone;  /* the numbers of the library's sources that no rank has any more */
} pm_census;

/* A step. */
int pm_census_take(pm_census *census, pm_store *store, const char *const *arguments, size_t count,
                   pm_error *err);
void pm_census_free(pm_census *census);

/* As pm_walk_next(), and says which ranks can read the source. */
int pm_census_next(pm_source *source, pm_rank_set *holders, pm_census *census, pm_error *why);

/* The rest is for the files that a census is made of. */

/* A source as one rank has found it. */
typedef struct {
    uint64_t argument, kind, just_changed;
    pm_file_stamp stamp;
    pm_slice path, name, why;
    pm_slice within; /* its name, from that of its argument on */
} pm_found_source;

typedef struct {
    pm_found_source found; /* by its first holder; the path is this rank's, if it is one */
    unsigned first_holder;
    pm_rank_set holders;
    bool is_qualified; /* another file has its name, so its rank goes before that */
} pm_counted_source;

void pm_write_found_source(pm_buffer *out, const pm_found_source *found);
pm_found_source pm_read_found_source(pm_reader *in);

/* A step: fills in `sources` from every rank's walk. */
int pm_census_join(pm_census *census, pm_error *err);

#endif
