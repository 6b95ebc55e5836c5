/* How much may come out of one file, at all its levels together. Threads may share an account. */
#ifndef PM_ARCHIVE_EXPANSION_H
#define PM_ARCHIVE_EXPANSION_H

#include "base/bytes.h"
#include "base/error.h"

#include <stdatomic.h>

#define PM_FREE_EXPANSION (256 * PM_MIB)
enum { PM_EXPANSION_RATIO = 500 };

typedef struct {
    _Atomic uint64_t size; /* of the file; of a stream, as far as it has been read */
    _Atomic uint64_t expanded;
} pm_expansion;

static inline uint64_t pm_expansion_limit(const pm_expansion *account)
{
    return PM_FREE_EXPANSION + PM_EXPANSION_RATIO * account->size;
}

/* Counts more bytes, which may be none, and fails from the first that is past the limit. */
static inline int pm_expansion_add(pm_expansion *account, uint64_t size, pm_error *err)
{
    uint64_t expanded =
        size ? atomic_fetch_add(&account->expanded, size) + size : atomic_load(&account->expanded);
    if (expanded <= pm_expansion_limit(account))
        return 0;
    return pm_fail(err, PM_ELIMIT,
                   "it expands past the limit of 256 MiB and %d times its size; if it is a sound "
                   "archive, unpack it first",
                   PM_EXPANSION_RATIO);
}

#endif
