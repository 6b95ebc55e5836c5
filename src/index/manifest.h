/* The manifest: what the library is, and which segments make it up. Writing one is a commit. */
#ifndef PM_INDEX_MANIFEST_H
#define PM_INDEX_MANIFEST_H

#include "index/segment.h"

#define PM_MANIFEST_KEY pm_slice_of("manifest")

/* What is too large to write with every commit, and seldom changes. */
#define PM_CUTS_KEY "cuts"
#define PM_CLASSES_KEY "classes"
#define PM_HISTORY_KEY "history"

enum { PM_SETTING_SIZE = 256 };

typedef struct {
    uint64_t library_id[2];
    uint64_t commit;
    uint64_t mark; /* random, and alike on all ranks for one commit; 0 if there is only one */
    uint64_t partitions;
    uint64_t rank, ranks; /* whose share of the library this is, and how many there are */
    uint64_t next_part, next_reading;
    uint64_t unicode_version, stemmer_fingerprint; /* as they were when the library was created */
    char language[PM_SETTING_SIZE], placement[PM_SETTING_SIZE];
} pm_manifest;

/* Each rank has a run of the partitions, which may be empty. */
static inline unsigned pm_rank_of_partition(const pm_manifest *manifest, unsigned partition)
{
    return (unsigned)(partition * manifest->ranks / manifest->partitions);
}

static inline unsigned pm_first_partition(const pm_manifest *manifest, uint64_t rank)
{
    return (unsigned)pm_divide_up(PM_MIN(rank, manifest->ranks) * manifest->partitions,
                                  PM_MAX(manifest->ranks, 1));
}

static inline unsigned pm_partitions_of_rank(const pm_manifest *manifest, uint64_t rank)
{
    return pm_first_partition(manifest, rank + 1) - pm_first_partition(manifest, rank);
}

/* One of the partitions of a rank that has any: this one, if it is among them. */
static inline unsigned pm_partition_within(const pm_manifest *manifest, unsigned rank,
                                           unsigned partition)
{
    return pm_rank_of_partition(manifest, partition) == rank
               ? partition
               : pm_first_partition(manifest, rank) +
                     partition % PM_MAX(pm_partitions_of_rank(manifest, rank), 1);
}

/* A manifest is written as its head, an entry for each segment, and a seal. */
void pm_write_manifest(pm_buffer *out, const pm_manifest *manifest);
pm_manifest pm_read_manifest(pm_reader *in, pm_store *store);

/* The head of the newest. */
int pm_find_manifest(pm_manifest *out, pm_store *store, pm_error *err);

void pm_write_segment_entry(pm_buffer *out, const pm_segment_entry *entry);
pm_segment_entry pm_read_segment_entry(pm_reader *in);

static inline int pm_fail_manifest(pm_store *store, pm_error *err)
{
    return pm_fail(err, PM_ECORRUPT, "%s: the library is damaged, in its manifest",
                   pm_store_home(store)->path);
}

/* The key of a segment's bitmap of deletions. */
typedef struct {
    uint8_t bytes[1 + 2 * sizeof(uint64_t)];
} pm_deletions_key;

#define PM_DELETIONS_PREFIX "d"

/* Whether a key is one of those that every rank keeps alike. */
static inline bool pm_is_catalog_key(pm_slice key)
{
    return !pm_slice_starts(key, PM_MANIFEST_KEY) &&
           !pm_slice_starts(key, pm_slice_of(PM_DELETIONS_PREFIX));
}

pm_deletions_key pm_deletions_key_of(const pm_segment_entry *entry);

#endif
