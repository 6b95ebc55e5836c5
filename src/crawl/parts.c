#include "crawl/parts.h"

#include <inttypes.h>
#include <unistd.h>

static pm_slice without_ending(pm_slice name, const char *ending)
{
    name.size -= pm_slice_ends(name, pm_slice_of(ending)) ? strlen(ending) : 0;
    return name;
}

void pm_part_name(pm_buffer *out, const char *archive, unsigned rank)
{
    pm_slice stem = without_ending(without_ending(pm_slice_of(archive), ".gz"), ".warc");
    pm_write_bytes(out, stem);
    if (rank > 0)
        pm_buffer_printf(out, ".rank%u", rank);
    pm_write_bytes(out, pm_slice_of(archive + stem.size));
}

static int check_part(const pm_part *found, const pm_part *wanted, const char *path, pm_error *err)
{
    if (found->ranks == 1 && wanted->ranks > 1)
        return pm_fail(err, PM_EINVAL,
                       "%s: one process crawled it; resume with pressmark crawl" PM_START_AGAIN,
                       path);
    if (found->ranks != wanted->ranks)
        return pm_fail(err, PM_EINVAL,
                       "%s: %" PRIu32 " ranks crawled it; resume with mpirun -np %" PRIu32
                       " pressmark-mpi crawl" PM_START_AGAIN,
                       path, found->ranks, found->ranks);
    if (found->rank != wanted->rank)
        return pm_fail(err, PM_EINVAL,
                       "%s: it is the part of rank %" PRIu32
                       "; put the right one back" PM_START_AGAIN,
                       path, found->rank);
    if (found->crawl != wanted->crawl)
        return pm_fail(err, PM_EINVAL,
                       "%s: it is from another crawl than the parts before it; put the right ones "
                       "back" PM_START_AGAIN,
                       path);
    return 0;
}

/* No page is fetched until every rank has made its part. So while there are no pages, a part that
 * is missing has only been cut short by a kill, and can be made now. */
static int check_findings(pm_part *own, const pm_finding *findings, const char *path, pm_error *err)
{
    const pm_finding *first = NULL;
    bool has_pages = false;
    for (const pm_finding *each = findings; each < findings + own->ranks; each++) {
        first = !first && each->has_records ? each : first;
        has_pages |= each->has_pages;
    }
    own->crawl = (first ? first : findings)->part.crawl;
    if (findings[own->rank].has_records)
        return check_part(&findings[own->rank].part, own, path, err);
    if (first && has_pages)
        return pm_fail(err, PM_EINVAL,
                       "%s: this part of the crawl is missing; put it back with its frontier, or "
                       "list the hosts in their former order" PM_START_AGAIN,
                       path);
    return 0;
}

int pm_parts_agree(pm_part *own, pm_cluster *cluster, const char *path, bool afresh, pm_error *err)
{
    *own = (pm_part){.rank = pm_cluster_rank(cluster), .ranks = pm_cluster_size(cluster)};
    pm_finding found = {0};
    int rc = afresh ? 0 : pm_journal_inspect(&found, path, err);
    if (rc == 0 && !found.has_records && getentropy(&found.part.crawl, sizeof(uint64_t)) < 0)
        rc = pm_fail_system(err, NULL, "draw random bytes");
    pm_buffer findings = {0};
    pm_buffer_append(&findings, &found, sizeof found);
    if (rc == 0 && (rc = pm_cluster_share(&findings, cluster, err)) == 0)
        rc = check_findings(own, PM_ITEMS(pm_finding, &findings), path, err);
    pm_buffer_free(&findings);
    return pm_cluster_conclude(cluster, rc, err);
}
