/* Reads a part in place, from RocksDB's mapping of its file. Threads may share a part.
 *
 * Each extent is checked when it is first read. Damage sticks: the read gives nothing, readers
 * carry on as if the data had ended, and whoever started the work asks pm_damage_status() at its
 * end.
 */
#ifndef PM_STORE_PART_H
#define PM_STORE_PART_H

#include "store/store.h"

#include <stdatomic.h>

/* The number of a damaged part, or 0. The parts of a snapshot share one. */
typedef _Atomic uint64_t pm_damage;

int pm_damage_status(const pm_damage *damage, pm_store *store, pm_error *err);

typedef struct pm_part pm_part;

/* A damaged or missing part opens too, as one that holds nothing. NULL if memory runs out. */
pm_part *pm_part_open(pm_store *store, unsigned partition, uint64_t number, pm_damage *damage);
void pm_part_close(pm_part *part);

/* Padded, and valid until the part is closed. Its `data` is NULL if the part is damaged. */
pm_slice pm_part_read(pm_part *part, uint64_t address, uint64_t size);

/* For decoders that meet bytes which make no sense. Returns false. */
bool pm_part_damaged(pm_part *part);

/* Checks every extent. */
void pm_part_verify(pm_part *part);

/* A named stretch, which is not touched until it is read. */
typedef struct {
    pm_part *part;
    uint64_t address, size;
} pm_section;

/* A missing section is damage. */
void pm_section_find(pm_section *section, pm_part *part, const char *name);
pm_slice pm_section_read(const pm_section *section);

/* Finds and reads at once. */
pm_slice pm_part_section(pm_part *part, const char *name);

#endif
