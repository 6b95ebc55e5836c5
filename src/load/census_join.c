/* Joins walks that differ. What two ranks find at the same place within an argument is one source
 * if it has the same stamp, as on a shared disk, or the same bytes, as a copy has. */
#include "base/hash.h"
#include "load/census.h"

#include <fcntl.h>

#define READ_SIZE (256 * PM_KIB)

typedef struct {
    pm_found_source found;
    unsigned rank;
    size_t number;     /* among the sightings, which rises along each rank's walk */
    pm_slice furthest; /* of that walk so far, by which walks are merged and yet keep their order */
    bool needs_digest;
    pm_hash128 digest;
    size_t first; /* the number of the source's first sighting */
} sighting;

static void list_sightings(pm_buffer *sightings, const pm_census *census)
{
    for (unsigned rank = 0; rank < census->cluster->size; rank++) {
        sighting next = {.rank = rank, .furthest = pm_slice_of(NULL)};
        for (pm_reader in = pm_letter(&census->walks, rank); pm_reader_more(&in);) {
            uint64_t argument = next.found.argument;
            next.found = pm_read_found_source(&in);
            next.first = next.number = PM_COUNT(sighting, sightings);
            if (next.found.argument != argument ||
                pm_slice_compare(next.found.within, next.furthest) > 0)
                next.furthest = next.found.within;
            pm_buffer_append(sightings, &next, sizeof next);
        }
    }
}

static int compare_places(const sighting *a, const sighting *b)
{
    int order = PM_COMPARE(a->found.argument, b->found.argument);
    order = order ? order : pm_slice_compare(a->found.within, b->found.within);
    return order ? order : PM_COMPARE(a->found.kind, b->found.kind);
}

static int by_place(const void *a, const void *b)
{
    int order = compare_places(a, b);
    return order ? order : PM_COMPARE(((const sighting *)a)->number, ((const sighting *)b)->number);
}

static int in_load_order(const void *a, const void *b)
{
    const sighting *left = a;
    const sighting *right = b;
    int order = PM_COMPARE(left->found.argument, right->found.argument);
    order = order ? order : pm_slice_compare(left->furthest, right->furthest);
    order = order ? order : PM_COMPARE(left->first, right->first);
    return order ? order : PM_COMPARE(left->number, right->number);
}

static bool share_stamp(const sighting *a, const sighting *b)
{
    return memcmp(&a->found.stamp, &b->found.stamp, sizeof a->found.stamp) == 0;
}

/* A file that cannot be read is like no other, and is rejected when its turn comes. */
static pm_hash128 digest_file(const sighting *own, pm_buffer *scratch)
{
    pm_buffer_assign(scratch, own->found.path);
    int fd = open(pm_buffer_string(scratch), O_RDONLY | O_CLOEXEC);
    pm_hash128 digest = {0};
    int rc = 0;
    do {
        scratch->size = 0;
        rc = fd < 0 ? PM_EIO : pm_file_read(scratch, fd, READ_SIZE, NULL, NULL);
        pm_hash128 more = pm_hash_wide(pm_buffer_slice(scratch), digest.low);
        digest = (pm_hash128){more.low, digest.high + more.high};
    } while (rc == 0 && scratch->size == READ_SIZE);
    pm_file_close(&fd);
    return rc < 0 ? (pm_hash128){own->number, 0} : digest;
}

static int share_digests(sighting *all, size_t count, pm_cluster *cluster, pm_error *err)
{
    pm_buffer own = {0};
    pm_buffer scratch = {0};
    for (sighting *each = all; each < all + count; each++) {
        for (sighting *other = each + 1; other < all + count && compare_places(each, other) == 0;
             other++) {
            bool may_be_copy = each->found.kind == PM_SOURCE_FILE && !share_stamp(each, other) &&
                               each->found.stamp.size == other->found.stamp.size;
            each->needs_digest |= may_be_copy;
            other->needs_digest |= may_be_copy;
        }
        if (each->needs_digest && each->rank == cluster->rank) {
            pm_hash128 digest = digest_file(each, &scratch);
            PM_PUSH(uint64_t, &own, (uint64_t)(each - all));
            pm_buffer_append(&own, &digest, sizeof digest);
        }
    }
    own.failed |= scratch.failed;
    int rc = pm_cluster_share(&own, cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&own)); rc == 0 && pm_reader_more(&in);) {
        sighting *each = all + pm_read_u64(&in);
        each->digest.low = pm_read_u64(&in);
        each->digest.high = pm_read_u64(&in);
    }
    PM_FREE_BUFFERS(&own, &scratch);
    return rc;
}

static bool are_one_source(const sighting *a, const sighting *b)
{
    return a->rank != b->rank &&
           (share_stamp(a, b) || (a->needs_digest && b->needs_digest &&
                                  memcmp(&a->digest, &b->digest, sizeof a->digest) == 0));
}

static void link_to_first(sighting *all, size_t count)
{
    for (sighting *each = all, *group = all; each < all + count; each++) {
        group = compare_places(group, each) == 0 ? group : each;
        const sighting *first = group;
        while (first < each && !are_one_source(first, each))
            first++;
        each->first = first->first;
        each->furthest = first->furthest;
    }
}

int pm_census_join(pm_census *census, pm_error *err)
{
    pm_buffer sightings = {0};
    list_sightings(&sightings, census);
    sighting *all = PM_ITEMS(sighting, &sightings);
    size_t count = PM_COUNT(sighting, &sightings);
    pm_buffer_sort(&sightings, sizeof *all, by_place);
    int rc =
        sightings.failed ? pm_fail_memory(err) : share_digests(all, count, census->cluster, err);
    link_to_first(all, count);
    pm_buffer_sort(&sightings, sizeof *all, in_load_order);
    for (size_t i = 0, end; rc == 0 && i < count; i = end) {
        pm_counted_source counted = {all[i].found, .first_holder = all[i].rank};
        for (end = i; end < count && all[end].first == all[i].first; end++) {
            pm_bit_set(counted.holders.bits, all[end].rank);
            counted.found.just_changed |= all[end].found.just_changed;
            if (all[end].rank == census->cluster->rank)
                counted.found.path = all[end].found.path;
        }
        pm_buffer_append(&census->sources, &counted, sizeof counted);
    }
    pm_buffer_free(&sightings);
    return rc;
}
