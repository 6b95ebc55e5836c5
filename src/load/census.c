#include "load/census.h"

#include "base/hash.h"
#include "load/whereabouts.h"

#include <stdlib.h>
#include <unistd.h>

#define FOUND_NUMBERS(f)                                                                           \
    &(f)->argument, &(f)->kind, &(f)->just_changed, &(f)->stamp.size, &(f)->stamp.inode,           \
        &(f)->stamp.modified_ns, &(f)->stamp.changed_ns

/* A path is as a rule its name, and is then written empty. */
void pm_write_found_source(pm_buffer *out, const pm_found_source *found)
{
    PM_WRITE_VARINTS(out, FOUND_NUMBERS(found));
    pm_write_sized(out, found->name);
    pm_write_varint(out, found->name.size - found->within.size);
    pm_write_sized(out, pm_slice_equal(found->path, found->name) ? pm_slice_of(NULL) : found->path);
    pm_write_sized(out, found->why);
}

pm_found_source pm_read_found_source(pm_reader *in)
{
    pm_found_source found;
    PM_READ_VARINTS(in, FOUND_NUMBERS(&found));
    found.name = pm_read_sized(in);
    found.within = pm_slice_from(found.name, pm_read_varint(in));
    found.path = pm_read_sized(in);
    found.path = found.path.size ? found.path : found.name;
    found.why = pm_read_sized(in);
    return found;
}

/* A pipe is the same only for the ranks of one host. */
static pm_file_stamp stamp_of_stream(const char *path)
{
    char host[256] = "";
    struct stat status = {0};
    gethostname(host, sizeof host - 1);
    stat(path, &status);
    return (pm_file_stamp){.inode = status.st_ino, .changed_ns = pm_hash(pm_slice_of(host))};
}

static int walk_argument(pm_buffer *out, const char *const *arguments, size_t index, pm_error *err)
{
    char *root = pm_source_name_of(arguments[index]);
    pm_walk walk = {arguments + index, .count = 1};
    int rc = root ? 1 : PM_ENOMEM;
    while (rc > 0) {
        pm_source source;
        pm_error why;
        if ((rc = pm_walk_next(&source, &walk, &why)) > 0) {
            pm_slice name = pm_slice_of(source.name);
            pm_write_found_source(
                out,
                &(pm_found_source){
                    index, source.kind, source.just_changed,
                    source.kind == PM_SOURCE_STREAM ? stamp_of_stream(source.path) : source.stamp,
                    pm_slice_of(source.path), name,
                    pm_slice_of(source.kind > PM_SOURCE_MEMORY ? why.message : NULL),
                    pm_slice_from(name,
                                  pm_slice_starts(name, pm_slice_of(root)) ? strlen(root) : 0)});
        }
        pm_source_free(&source);
    }
    pm_walk_free(&walk);
    free(root);
    return rc < 0 ? pm_fail_memory(err) : 0;
}

/* Only rank 0 is given the user's standard input. */
static bool can_see(const pm_cluster *cluster, const char *argument)
{
    return strcmp(argument, PM_STANDARD_INPUT) == 0 || strcmp(argument, "/dev/stdin") == 0 ||
                   strcmp(argument, "/dev/fd/0") == 0
               ? pm_cluster_leads(cluster)
               : access(argument, F_OK) == 0;
}

/* On a shared file system every rank finds the same, and then no list has to travel. */
static int compare_walks(bool *are_alike, const pm_buffer *own, pm_cluster *cluster, pm_error *err)
{
    pm_hash128 digest = pm_hash_wide(pm_buffer_slice(own), 0);
    pm_buffer all = {.failed = own->failed};
    pm_buffer_append(&all, &digest, sizeof digest);
    int rc = pm_cluster_share(&all, cluster, err);
    *are_alike = true;
    for (size_t i = 0; rc == 0 && i < cluster->size; i++)
        *are_alike &= memcmp(PM_ITEMS(pm_hash128, &all) + i, &digest, sizeof digest) == 0;
    pm_buffer_free(&all);
    return rc;
}

static void count_as_held_by_all(pm_census *census)
{
    pm_counted_source counted = {0};
    for (unsigned rank = 0; rank < census->cluster->size; rank++)
        pm_bit_set(counted.holders.bits, rank);
    for (pm_reader in = pm_letter(&census->walks, 0); pm_reader_more(&in);) {
        counted.found = pm_read_found_source(&in);
        pm_buffer_append(&census->sources, &counted, sizeof counted);
    }
}

/* A file that once had its rank before its name keeps it, whatever becomes of the other. */
static int settle_names(pm_census *census, pm_store *store, pm_error *err)
{
    pm_buffer owners = {0}; /* unsigned, by name */
    pm_buffer name = {0};
    int rc = 0;
    for (size_t i = 0; rc >= 0 && i < PM_COUNT(pm_counted_source, &census->sources); i++) {
        pm_counted_source *each = PM_ITEMS(pm_counted_source, &census->sources) + i;
        if (each->found.kind != PM_SOURCE_FILE)
            continue;
        pm_qualify_name(&name, each->found.name, each->first_holder);
        rc = each->first_holder > 0
                 ? pm_catalog_find_source(&(pm_source_state){0}, store, pm_buffer_slice(&name), err)
                 : 0;
        uint32_t number = rc > 0 ? 0 : pm_intern(&census->names, each->found.name);
        if (rc == 0 && number == PM_COUNT(unsigned, &owners))
            PM_PUSH(unsigned, &owners, each->first_holder);
        if (name.failed || (rc == 0 && number >= PM_COUNT(unsigned, &owners)))
            rc = pm_fail_memory(err);
        each->is_qualified =
            rc > 0 || (rc == 0 && PM_ITEMS(unsigned, &owners)[number] != each->first_holder);
    }
    PM_FREE_BUFFERS(&owners, &name);
    return PM_MIN(rc, 0);
}

/* The names that this rank's files would have had, if they had not been found to be copies. */
static bool list_copies(pm_interner *copies, const pm_census *census)
{
    unsigned rank = census->cluster->rank;
    pm_buffer name = {0};
    bool is_whole = true;
    for (size_t i = 0; i < PM_COUNT(pm_counted_source, &census->sources); i++) {
        const pm_counted_source *each = PM_ITEMS(pm_counted_source, &census->sources) + i;
        if (each->first_holder == rank || !pm_bit_test(each->holders.bits, rank))
            continue;
        pm_qualify_name(&name, each->found.path, rank);
        is_whole &= pm_intern(copies, each->found.path) != PM_NOT_INTERNED &&
                    pm_intern(copies, pm_buffer_slice(&name)) != PM_NOT_INTERNED && !name.failed;
    }
    pm_buffer_free(&name);
    return is_whole;
}

static int find_gone(pm_census *census, pm_store *store, pm_error *err)
{
    pm_interner copies = {0};
    int rc = list_copies(&copies, census)
                 ? pm_find_gone_sources(&census->gone, store, &census->names, &copies, err)
                 : pm_fail_memory(err);
    pm_interner_free(&copies);
    return rc;
}

int pm_census_take(pm_census *census, pm_store *store, const char *const *arguments, size_t count,
                   pm_error *err)
{
    pm_cluster *cluster = census->cluster = pm_store_home(store)->cluster;
    pm_buffer own = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = can_see(cluster, arguments[i]) ? walk_argument(&own, arguments, i, err) : 0;
    bool are_alike = false;
    if (rc == 0)
        rc = compare_walks(&are_alike, &own, cluster, err);
    if (rc == 0 && are_alike) {
        census->walks.of[0] = own;
        count_as_held_by_all(census);
    } else {
        rc = rc < 0 ? rc : pm_cluster_circulate(&census->walks, &own, cluster, err);
        rc = rc < 0 ? rc : pm_census_join(census, err);
        pm_buffer_free(&own);
    }
    if (rc == 0)
        rc = census->sources.failed ? pm_fail_memory(err) : settle_names(census, store, err);
    return rc < 0 ? rc : find_gone(census, store, err);
}

void pm_census_free(pm_census *census)
{
    pm_buffer_free(&census->sources);
    pm_letters_free(&census->walks);
    pm_interner_free(&census->names);
    pm_interner_free(&census->gone);
}

int pm_census_next(pm_source *source, pm_rank_set *holders, pm_census *census, pm_error *why)
{
    *source = (pm_source){0};
    if (census->next == PM_COUNT(pm_counted_source, &census->sources))
        return 0;
    const pm_counted_source *next = PM_ITEMS(pm_counted_source, &census->sources) + census->next++;
    const pm_found_source *found = &next->found;
    pm_buffer qualified = {0};
    if (next->is_qualified)
        pm_qualify_name(&qualified, found->name, next->first_holder);
    pm_slice name = next->is_qualified ? pm_buffer_slice(&qualified) : found->name;
    *holders = next->holders;
    *source = (pm_source){
        (pm_source_kind)found->kind, strndup((const char *)found->path.data, found->path.size),
        strndup((const char *)name.data, name.size),
        found->kind == PM_SOURCE_FILE ? found->stamp : (pm_file_stamp){0}, found->just_changed};
    pm_error_set(why, 0, "%.*s", PM_SLICE_ARGS(found->why));
    bool is_whole = source->path && source->name && !qualified.failed;
    pm_buffer_free(&qualified);
    return is_whole ? 1 : pm_fail_memory(why);
}
