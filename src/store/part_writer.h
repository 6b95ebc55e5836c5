/* Writes a part: a run of bytes that only grows, with names for some stretches of it.
 * Errors stick, and pm_part_finish() reports them. */
#ifndef PM_STORE_PART_WRITER_H
#define PM_STORE_PART_WRITER_H

#include "store/store.h"

typedef struct pm_part_writer pm_part_writer;

/* Where new parts go. */
typedef struct {
    pm_store *store;
    unsigned partition;
    size_t extent_size; /* a writer holds about three times this in memory */
} pm_part_target;

int pm_part_writer_open(pm_part_writer **out, const pm_part_target *target, pm_error *err);

/* Discards the part unless it was finished. */
void pm_part_writer_close(pm_part_writer *writer);

uint64_t pm_part_writer_number(const pm_part_writer *writer);

/* Appends the slices as one stretch that can be read in place, and returns its address. */
uint64_t pm_part_append(pm_part_writer *writer, const pm_slice *slices, size_t count);

void pm_part_add_section(pm_part_writer *writer, const char *name, const pm_buffer *bytes);

/* Fails the part if `failed`: for writers built on this one, when their own memory has run out. */
void pm_part_note_memory(pm_part_writer *writer, bool failed);

/* The error so far, for callers that would rather stop early. */
int pm_part_writer_status(const pm_part_writer *writer, pm_error *err);

/* Makes the part durable and readable. It stays an orphan until a manifest names it. */
int pm_part_finish(uint64_t *bytes, pm_part_writer *writer, pm_error *err);

#endif
