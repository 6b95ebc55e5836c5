/* Snowball stems of folded terms. A stemmer serves one thread; NULL is the language "none". */
#ifndef PM_TEXT_STEMMER_H
#define PM_TEXT_STEMMER_H

#include "base/bytes.h"
#include "base/error.h"

typedef struct pm_stemmer pm_stemmer;

/* Returns 0, PM_ENOMEM, or PM_EINVAL with the languages that there are. */
int pm_stemmer_open(pm_stemmer **out, const char *language, pm_error *err);
void pm_stemmer_close(pm_stemmer *stemmer);

/* The term itself, or its padded stem, valid until the next call. Empty only if memory ran out. */
pm_slice pm_stem(pm_stemmer *stemmer, pm_slice term);

/* Snowball has no version to ask for; this number changes when its stems of a sample do. */
int pm_stemmer_fingerprint(uint64_t *out, const char *language, pm_error *err);

#endif
