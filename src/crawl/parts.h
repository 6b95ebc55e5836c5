/* Each rank of a crawl keeps one part of the archive, with a journal of its own. A single process
 * keeps the only part. */
#ifndef PM_CRAWL_PARTS_H
#define PM_CRAWL_PARTS_H

#include "crawl/journal.h"
#include "team/cluster.h"

/* Appends the name of a rank's part: site.warc.gz, site.rank1.warc.gz, and so on. Rank 0's is the
 * name that was given, so a job of any size finds out who has crawled into it. */
void pm_part_name(pm_buffer *out, const char *archive, unsigned rank);

/* Steps, which change no file: says which part this rank is to keep at `path`. Unless the crawl
 * starts `afresh`, it fails on all ranks if what they have is not the parts of one crawl. */
int pm_parts_agree(pm_part *own, pm_cluster *cluster, const char *path, bool afresh, pm_error *err);

#endif
