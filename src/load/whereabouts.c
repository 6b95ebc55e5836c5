#include "load/whereabouts.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static bool is_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) < 0 && (errno == ENOENT || errno == ENOTDIR);
}

/* A name has %XX for each byte of the path that is not UTF-8. */
static bool path_is_gone(pm_slice name)
{
    pm_buffer paths[2] = {0};
    pm_write_bytes(&paths[0], name);
    for (size_t at = 0; at < name.size; at++) {
        const char *rest = (const char *)name.data + at;
        bool is_escape = at + 2 < name.size && *rest == '%' && rest[1] >= '8' &&
                         isxdigit(name.data[at + 1]) && isxdigit(name.data[at + 2]);
        PM_PUSH(char, &paths[1],
                (char)(is_escape ? strtol((char[]){rest[1], rest[2], 0}, NULL, 16) : *rest));
        at += is_escape ? 2 : 0;
    }
    bool is_gone = is_absent(pm_buffer_string(&paths[0])) &&
                   (paths[1].size == name.size || is_absent(pm_buffer_string(&paths[1]))) &&
                   !paths[0].failed && !paths[1].failed;
    PM_FREE_BUFFERS(&paths[0], &paths[1]);
    return is_gone;
}

void pm_qualify_name(pm_buffer *out, pm_slice name, unsigned rank)
{
    out->size = 0;
    pm_buffer_printf(out, PM_RANK_FOLDER "%u:", rank);
    pm_write_bytes(out, name);
}

typedef struct {
    pm_store *store;
    const pm_interner *present, *copies;
    pm_buffer own_mark, name;
    pm_buffer sources; /* uint64_t: those that need a look */
    pm_buffer holders; /* uint64_t, by those: how many ranks have it, or more than there are if it
                          is a copy */
} search;

/* A rank's own file at a path is not the one that has the plain name. */
static bool is_here(search *s, pm_slice name)
{
    if (pm_slice_starts(name, pm_buffer_slice(&s->own_mark)))
        return !path_is_gone(pm_slice_from(name, s->own_mark.size));
    pm_qualify_name(&s->name, name, pm_store_home(s->store)->cluster->rank);
    return !path_is_gone(name) && pm_catalog_find_source(&(pm_source_state){0}, s->store,
                                                         pm_buffer_slice(&s->name), NULL) <= 0;
}

static void look_for(void *context, pm_slice name, const pm_source_state *state)
{
    search *s = context;
    if (pm_interner_find(s->present, name) != PM_NOT_INTERNED)
        return;
    PM_PUSH(uint64_t, &s->sources, state->source);
    PM_PUSH(uint64_t, &s->holders,
            pm_interner_find(s->copies, name) != PM_NOT_INTERNED ? PM_RANK_LIMIT + 1
                                                                 : is_here(s, name));
}

int pm_find_gone_sources(pm_interner *gone, pm_store *store, const pm_interner *present,
                         const pm_interner *copies, pm_error *err)
{
    pm_cluster *cluster = pm_store_home(store)->cluster;
    search s = {store, .present = present, copies};
    pm_qualify_name(&s.own_mark, pm_slice_of(NULL), cluster->rank);
    int rc = pm_catalog_scan_sources(store, pm_slice_of(NULL), look_for, &s, err);
    size_t count = PM_COUNT(uint64_t, &s.sources);
    if (rc == 0)
        rc = s.own_mark.failed || s.name.failed || s.sources.failed || s.holders.failed
                 ? pm_fail_memory(err)
                 : pm_cluster_sum(PM_ITEMS(uint64_t, &s.holders), count, cluster, err);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        pm_slice number = pm_slice_at(PM_ITEMS(uint64_t, &s.sources) + i, sizeof(uint64_t));
        uint64_t holders = PM_ITEMS(uint64_t, &s.holders)[i];
        if ((holders == 0 || holders > PM_RANK_LIMIT) && pm_intern(gone, number) == PM_NOT_INTERNED)
            rc = pm_fail_memory(err);
    }
    PM_FREE_BUFFERS(&s.own_mark, &s.name, &s.sources, &s.holders);
    return rc;
}

bool pm_source_is_gone(const pm_interner *gone, uint64_t source, pm_slice name)
{
    return gone ? pm_interner_find(gone, pm_slice_at(&source, sizeof source)) != PM_NOT_INTERNED
                : path_is_gone(name);
}
