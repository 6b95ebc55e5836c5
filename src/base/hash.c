#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t pm_hash(pm_slice bytes)
{
    return XXH3_64bits(bytes.data, bytes.size);
}

pm_hash128 pm_hash_wide(pm_slice bytes, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    return (pm_hash128){hash.low64, hash.high64};
}

void pm_seal(pm_buffer *buffer)
{
    PM_PUSH(uint64_t, buffer, pm_hash(pm_buffer_slice(buffer)));
}

pm_reader pm_unseal(pm_slice sealed)
{
    if (sealed.size >= 8) {
        pm_slice covered = {sealed.data, sealed.size - 8};
        if (pm_hash(covered) == pm_load_u64(covered.data + covered.size))
            return pm_reader_of(covered);
    }
    return (pm_reader){.failed = true};
}
