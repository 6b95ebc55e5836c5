/* Turns a source into portions, in load order, going into its containers. Every document gives at
 * least one, so that whatever is to be said of it reaches whoever reads them. */
#ifndef PM_INPUT_FEED_H
#define PM_INPUT_FEED_H

#include "input/reader.h"

/* For one thread at a time. It starts as {source, options}, and `lent` if the bytes are at hand. */
typedef struct {
    const pm_source *source;
    const pm_read_options *options;
    const pm_slice *lent;
    pm_document *holder; /* if the source lies within a record of that */

    pm_document *root, *current;
    uint64_t portions, weighed;
    bool has_ended;
} pm_feed;

/* Returns 1, 0 at the end, or an error that is not the source's. A portion may lie in `carried`,
 * and outlives the feed; any thread may release it. */
int pm_feed_next(pm_portion *portion, pm_feed *feed, pm_spool *carried, pm_error *err);
void pm_portion_release(pm_portion *portion);
void pm_feed_close(pm_feed *feed);

/* "CONTAINER!MEMBER" as UTF-8, for free(); NULL if memory runs out. */
char *pm_name_of_member(const pm_document *container, pm_slice member);

static inline bool pm_is_fault_of_source(int rc)
{
    return rc == PM_EINVAL || rc == PM_ELIMIT;
}

#endif
