/* Makes segments of one partition from records, which arrive a piece at a time. */
#ifndef PM_INDEX_INDEXER_H
#define PM_INDEX_INDEXER_H

#include "index/segment_writer.h"

typedef struct pm_indexer pm_indexer;

/* NULL if memory runs out. */
pm_indexer *pm_indexer_new(const pm_workplace *place);
void pm_indexer_free(pm_indexer *indexer);

int pm_indexer_begin_record(pm_indexer *indexer, const pm_record_head *head, pm_error *err);

/* Adds fragments to the record. They lie in the padded memory after `base`, which must stay as it
 * is until pm_indexer_settle(). */
int pm_indexer_add(pm_indexer *indexer, const uint8_t *base, pm_slice fragments, pm_error *err);
void pm_indexer_settle(pm_indexer *indexer);
void pm_indexer_end_record(pm_indexer *indexer);

/* How much of its memory it needs for what it holds: 0 if that is nothing, 1 or more if it is time
 * to flush. */
double pm_indexer_fullness(const pm_indexer *indexer);

/* Writes what it holds as a segment. In the middle of a record, the segment's last row is a
 * stand-in for it, and only pm_merge() with the segments that follow makes it whole. */
int pm_indexer_flush(pm_segment_entry *out, pm_indexer *indexer, pm_error *err);

#endif
