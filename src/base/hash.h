/* XXH3, for checksums and identity. Its results are stored, so it may never change. */
#ifndef PM_BASE_HASH_H
#define PM_BASE_HASH_H

#include "base/buffer.h"

typedef struct {
    uint64_t low, high;
} pm_hash128;

uint64_t pm_hash(pm_slice bytes);
pm_hash128 pm_hash_wide(pm_slice bytes, uint64_t seed);

/* Ends the buffer with the hash of its contents. */
void pm_seal(pm_buffer *buffer);

/* Reads what pm_seal() covered; the reader has failed already if the hash does not match. */
pm_reader pm_unseal(pm_slice sealed);

#endif
