/* The formats in which search prints its hits. */
#ifndef PM_CLI_HIT_FORMATS_H
#define PM_CLI_HIT_FORMATS_H

#include "pressmark.h"

#include <stdbool.h>

typedef struct {
    const char *query_id; /* NULL without --queries */
    size_t rank;          /* from 1 */
    const char *id;
    float score;
    const pm_record *record; /* these two are there if the format shows records */
    const pm_snippet *snippet;
} shown_hit;

typedef struct {
    const char *name;
    bool shows_records;
    void (*put)(const shown_hit *hit);
    void (*put_header)(bool with_query_ids); /* or NULL */
} hit_format;

/* NULL for an unknown name. */
const hit_format *find_hit_format(const char *name);

#endif
