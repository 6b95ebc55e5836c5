/* The library as of one commit. Threads may share a snapshot, and later commits leave it alone. */
#ifndef PM_INDEX_SNAPSHOT_H
#define PM_INDEX_SNAPSHOT_H

#include "classes/tree.h"
#include "index/manifest.h"

enum { PM_SPARE_READERS = 64 };

typedef struct {
    atomic_uint references;
    pm_store *store;
    pm_manifest manifest;
    pm_placement placement;
    pm_buffer classes;  /* as they are stored */
    pm_buffer segments; /* pm_segment * */
    pm_totals live;     /* of these segments */
    pm_totals whole;    /* of those of every rank */
    pm_cluster *cluster;
    pm_interner fields; /* with a cluster: the keys that any rank has */
    pm_damage damage;
    pm_stored_reader *_Atomic spare_readers[PM_SPARE_READERS];
} pm_snapshot;

/* A record of a snapshot. */
typedef struct {
    pm_segment *segment; /* NULL: none */
    uint32_t doc;
} pm_address;

/* Opens the newest commit, which is a step of the cluster. Damage to a part does not fail this: see
 * pm_snapshot_status(). */
int pm_snapshot_open(pm_snapshot **out, pm_store *store, pm_error *err);
pm_snapshot *pm_snapshot_retain(pm_snapshot *snapshot);
void pm_snapshot_release(pm_snapshot *snapshot);

/* Fails if any read has met damage. Every result is checked with this before it is used. */
static inline int pm_snapshot_status(const pm_snapshot *snapshot, pm_error *err)
{
    return pm_damage_status(&snapshot->damage, snapshot->store, err);
}

static inline size_t pm_snapshot_size(const pm_snapshot *snapshot)
{
    return PM_COUNT(pm_segment *, &snapshot->segments);
}

static inline pm_segment *pm_snapshot_segment(const pm_snapshot *snapshot, size_t index)
{
    return PM_ITEMS(pm_segment *, &snapshot->segments)[index];
}

/* Adds the key of each field that a live record has. Returns false if memory runs out. */
bool pm_snapshot_list_fields(pm_interner *fields, const pm_snapshot *snapshot);

/* Whether a live record has a field with this key. */
bool pm_snapshot_has_field(const pm_snapshot *snapshot, pm_slice key);

/* The same, or whether the key is one that every record has without storing it: the id, or what
 * the loader adds. A library with classes knows `class`. */
bool pm_snapshot_knows_field(const pm_snapshot *snapshot, pm_slice key);

/* As pm_segment_read_body(), with a reader that an earlier call left: one is slow to set up. */
void pm_snapshot_read_body(pm_buffer *body, pm_snapshot *snapshot, const pm_segment *segment,
                           pm_stored_place place);

/* Free the tree whatever the result. */
int pm_snapshot_read_classes(pm_class_tree *tree, const pm_snapshot *snapshot, pm_error *err);

/* The live record with this id. */
pm_address pm_snapshot_find_id(const pm_snapshot *snapshot, pm_slice id);

#endif
