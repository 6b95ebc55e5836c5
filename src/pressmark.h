/* Pressmark: a parallel digital-library engine.
 *
 * Before you start:
 * - 0 is success and errors are negative (PM_E*). `err` may be NULL, and so may any `opts`, which
 *   gives the defaults. On failure *out is NULL.
 * - What comes back through `out` is yours to free, with the matching function, which accepts NULL.
 *   What a getter returns is lent, for as long as its owner lives.
 * - All text is UTF-8.
 * - Any number of threads may use one handle at once; changes take turns. A handle sees the library
 *   as it was when opened or last refreshed, and its own changes. One handle at a time, in any
 *   process, may write.
 * - A change that fails may have been committed all the same. After a failure of the disk the
 *   handle may refuse further changes; its error then says to open the library again.
 * - The library never prints, exits or installs a signal handler, and leaves your CPU affinity and
 *   OpenMP settings as it found them. It may be called from inside your own parallel region.
 * - OpenMP hangs in the child of a fork(), so a child must exec before it loads or searches, unless
 *   it sets `threads` to 1, and must not use its parent's handles.
 */
#ifndef PRESSMARK_H
#define PRESSMARK_H

#include "pressmark/types.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define PM_API __attribute__((visibility("default")))
#else
#define PM_API
#endif

/* The release, such as "0.1.0". */
PM_API const char *pm_version(void);

/* Libraries */

typedef struct pm_library pm_library;

enum {
    PM_OPEN_WRITE = 1 << 0,
    PM_OPEN_CREATE = 1 << 1 /* write, and create the library in a new or empty folder */
};

typedef struct {
    size_t size;      /* lets later releases append fields */
    unsigned threads; /* 0: every permitted CPU */
    unsigned flags;   /* PM_OPEN_*; 0: read only */
    /* These apply at creation; pm_rebalance() changes the last two. Naming another value than the
     * library has fails with PM_EINVAL. */
    const char *language;   /* of the stemmer, or "none"; NULL: "english" */
    unsigned partitions;    /* up to 256; 0: one for each permitted CPU, at most 64 */
    const char *distribute; /* STRATEGY[:FIELD,...]; NULL: "hash:id" */
} pm_open_options;
#define PM_OPEN_OPTIONS_INIT                                                                       \
    {                                                                                              \
        .size = sizeof(pm_open_options)                                                            \
    }

/* Returns 0, PM_ENOTFOUND, PM_EINVAL, PM_EBUSY, PM_EVERSION, PM_ECORRUPT, PM_EIO or PM_ENOMEM.
 * A folder that holds anything else than a library is never written to. */
PM_API int pm_library_open(pm_library **out, const char *path, const pm_open_options *opts,
                           pm_error *err);

/* Hits stay valid, and keep the library's files and its writer's lock until they are freed. */
PM_API void pm_library_close(pm_library *lib);

/* Moves the handle to the newest commit; searches under way, and their hits, stay where they were.
 * It takes microseconds if there is nothing new. After a failure the handle works as before. */
PM_API int pm_library_refresh(pm_library *lib, pm_error *err);

/* Loading */

/* Loads files and folders; "-" is standard input. Input that is rejected does not fail the load:
 * see the report. On success everything is durable. After a failure or a crash each source is
 * wholly in or wholly out, and the same call finishes the job. `out` may be NULL. */
PM_API int pm_load(pm_load_report **out, pm_library *lib, const char *const *sources, size_t count,
                   const pm_load_options *opts, pm_error *err);

/* Adds records from memory, in parallel and in one commit, by the same rules as pm_load(). A commit
 * waits for the disk, so pass many records at a time. */
PM_API int pm_add(pm_load_report **out, pm_library *lib, const pm_record *records, size_t count,
                  const pm_load_options *opts, pm_error *err);

PM_API void pm_load_report_free(pm_load_report *report);

/* For a handler of SIGBUS, in a program that sets PM_LOAD_MAP. Returns 1 if the fault was in a
 * source that has shrunk: the handler may then return, and the load rejects that source. Otherwise
 * 0. */
PM_API int pm_load_absorb_fault(const void *address);

/* Fails as pm_load() would at its start, for a missing source or an option that cannot be used. It
 * lets a program find a mistake before it creates a library. */
PM_API int pm_load_validate(const char *const *sources, size_t count, const pm_load_options *opts,
                            pm_error *err);

/* Says what a load would take, and changes nothing. The library need not exist yet. A
 * sample is loaded into a folder under TMPDIR. */
PM_API int pm_load_forecast(pm_forecast **out, const char *path, const pm_open_options *open,
                            const char *const *sources, size_t count, const pm_load_options *opts,
                            pm_error *err);
PM_API void pm_forecast_free(pm_forecast *forecast);

/* Records */

/* Returns PM_ENOTFOUND for an unknown id. The values of a field are adjacent and spell its name
 * alike, and every text ends with a NUL that its size does not count. */
PM_API int pm_get(pm_record **out, pm_library *lib, const char *id, pm_error *err);
PM_API void pm_record_free(pm_record *record);

/* The first value of a field, or NULL. */
PM_API const char *pm_record_value(const pm_record *record, const char *name);

/* Deletes records in one commit. They stay out when their files are loaded again. If `found` is not
 * NULL, found[i] says whether the library had ids[i]; an unknown id is no error. */
PM_API int pm_delete(unsigned char *found, pm_library *lib, const char *const *ids, size_t count,
                     pm_error *err);

/* Edits records in one commit. Each field that an edit names takes its values from it, and an empty
 * value clears it. Edits survive reloads. The report counts records as `replaced` or `unchanged`,
 * and an unknown id as `rejected`. */
PM_API int pm_edit(pm_load_report **out, pm_library *lib, const pm_record *edits, size_t count,
                   const pm_load_options *opts, pm_error *err);

/* The same, from CSV or JSON Lines; "-" is standard input. An empty cell leaves its field alone. */
PM_API int pm_edit_from(pm_load_report **out, pm_library *lib, const char *source,
                        const pm_load_options *opts, pm_error *err);

/* Classes. A record is filed by its `class` field, so no change to the tree touches a record. */

/* Adds a class, or renames it, and loads any sources under it, all in one commit. */
PM_API int pm_class_add(pm_load_report **out, pm_library *lib, const pm_class *added,
                        const char *const *sources, size_t count, const pm_load_options *opts,
                        pm_error *err);

/* `parent` is NULL for the top. */
PM_API int pm_class_move(pm_library *lib, const char *code, const char *parent, pm_error *err);

/* Its children and its records then count as its parent's. */
PM_API int pm_class_remove(pm_library *lib, const char *code, pm_error *err);

/* Adds or updates the classes of a CSV or JSON file: all of them, or after a failure none. *count,
 * which may be NULL, is how many it names. Of the options, only `encoding` applies. */
PM_API int pm_class_import(uint64_t *count, pm_library *lib, const char *source,
                           const pm_load_options *opts, pm_error *err);

PM_API int pm_class_list(pm_classes **out, pm_library *lib, pm_error *err);
PM_API void pm_classes_free(pm_classes *classes);

/* Searching */

typedef struct pm_hits pm_hits;

enum {
    PM_SEARCH_PLAIN = 1 << 0,   /* the query is words, with no operators */
    PM_SEARCH_EXPAND = 1 << 1,  /* add the words that mark the best hits, and search again */
    PM_SEARCH_TOTAL = 1 << 2,   /* count every hit, for pm_hits_total() */
    PM_SEARCH_NO_HITS = 1 << 3, /* the same, and list none */
    PM_SEARCH_SUGGEST = 1 << 4, /* for pm_hits_suggestion(), and a hint at page_text */
    PM_SEARCH_EXPLAIN = 1 << 5  /* for pm_hits_explanation() and pm_hits_score_part() */
};

#define PM_ALL_HITS SIZE_MAX

typedef struct {
    size_t size;
    size_t limit;              /* 0: 10; or PM_ALL_HITS */
    unsigned flags;            /* PM_SEARCH_* */
    size_t offset;             /* how many hits to pass over first */
    const char *sort;          /* a field, with "-" before it to descend; NULL: by score */
    const char *const *facets; /* up to 64 fields, whose values are counted among all the hits */
    size_t facet_count;
    size_t facet_limit; /* values of each; 0: 10; or PM_ALL_HITS */
} pm_search_options;
#define PM_SEARCH_OPTIONS_INIT                                                                     \
    {                                                                                              \
        .size = sizeof(pm_search_options)                                                          \
    }

/* The best hits first, and equal ones in load order. No query is a syntax error, but one past a
 * limit fails with PM_ELIMIT, and a field that cannot be sorted or counted by with PM_EINVAL. A
 * heavy query uses the handle's threads, unless other searches of the handle are under way. */
PM_API int pm_search(pm_hits **out, pm_library *lib, const char *query,
                     const pm_search_options *opts, pm_error *err);
PM_API int pm_count(uint64_t *out, pm_library *lib, const char *query,
                    const pm_search_options *opts, pm_error *err);

/* Takes the hits of one query of a batch, or else the reason why it was refused. Both are lent for
 * the call, which may come on any thread, beside others and out of order. A result other than 0
 * ends the batch with PM_ECANCELED. */
typedef int (*pm_answer_fn)(size_t index, const pm_hits *hits, const pm_error *refusal,
                            void *context);

/* Answers many queries on all the handle's threads, as of one commit. */
PM_API int pm_search_batch(pm_library *lib, const char *const *queries, size_t count,
                           const pm_search_options *opts, pm_answer_fn take, void *context,
                           pm_error *err);

PM_API size_t pm_hits_size(const pm_hits *hits);
PM_API const char *pm_hits_id(const pm_hits *hits, size_t i);
PM_API float pm_hits_score(const pm_hits *hits, size_t i);

/* For people, if the query may not have been read as they meant it; otherwise NULL. */
PM_API const char *pm_hits_hint(const pm_hits *hits);

#define PM_UNCOUNTED UINT64_MAX

/* How many hits there are in all; it may be PM_UNCOUNTED unless the options asked for it. */
PM_API uint64_t pm_hits_total(const pm_hits *hits);

/* The query with likely words in place of those that no record has; or NULL. */
PM_API const char *pm_hits_suggestion(const pm_hits *hits);

/* Each of these is NULL past the last, and if the options did not ask for it. */
PM_API const pm_facet *pm_hits_facet(const pm_hits *hits, size_t i);
PM_API const pm_explanation *pm_hits_explanation(const pm_hits *hits);
PM_API const pm_score_part *pm_hits_score_part(const pm_hits *hits, size_t i, size_t part);

/* The record of a hit, as it was when it was found. */
PM_API int pm_hits_record(pm_record **out, const pm_hits *hits, size_t i, pm_error *err);

PM_API void pm_hits_free(pm_hits *hits);

typedef struct {
    const char *text; /* on one line */
    const pm_range *matches;
    size_t match_count;
    size_t page; /* of its first match, from 1, if each page ends with a form feed; else 0 */
} pm_snippet;

/* The passage of a record that best matches the query of `hits`. */
PM_API int pm_hits_snippet(pm_snippet **out, const pm_hits *hits, const pm_record *record,
                           pm_error *err);
PM_API void pm_snippet_free(pm_snippet *snippet);

/* Deletes every hit of a query as pm_delete() does, and counts them in *count. A query that would
 * draw a hint fails with PM_EINVAL. Of the options, only PM_SEARCH_PLAIN applies. */
PM_API int pm_delete_query(uint64_t *count, pm_library *lib, const char *query,
                           const pm_search_options *opts, pm_error *err);

/* The word index */

/* Lent for the call that it is passed to. */
typedef struct {
    const char *word;
    const char *id;
    uint64_t number; /* the word is this one of the record's `text`, from 1 */
} pm_occurrence;

/* Runs on the calling thread. A result other than 0 ends the listing with PM_ECANCELED. */
typedef int (*pm_occurrence_fn)(const pm_occurrence *occurrence, void *context);

enum { PM_LOCATE_ALL = 1 << 0 /* every occurrence, and not only the first in each record */ };

typedef struct {
    size_t size;
    size_t limit;   /* of records; 0: all */
    unsigned flags; /* PM_LOCATE_* */
} pm_locate_options;
#define PM_LOCATE_OPTIONS_INIT                                                                     \
    {                                                                                              \
        .size = sizeof(pm_locate_options)                                                          \
    }

/* Lists where a word stands, unstemmed, in load order. Several words are sought as a phrase. */
PM_API int pm_locate(pm_library *lib, const char *word, const pm_locate_options *opts,
                     pm_occurrence_fn take, void *context, pm_error *err);

/* Lists each distinct word once, folded and in byte order, with its first occurrence. */
PM_API int pm_words(pm_library *lib, pm_occurrence_fn take, void *context, pm_error *err);

/* Keeping a library */

/* Writes records in load order, as of one commit, a few megabytes at a time. `out` may be NULL. */
PM_API int pm_export(pm_export_report **out, pm_library *lib, const pm_export_options *opts,
                     pm_write_fn write, void *context, pm_error *err);
PM_API void pm_export_report_free(pm_export_report *report);

/* Copies the newest commit into a new or empty folder, and checks the copy, which is a library.
 * Others may read and write meanwhile. */
PM_API int pm_backup(pm_library *lib, const char *destination, pm_error *err);

/* Places every record anew, with fresh cut points, in one commit. NULL and 0 keep the distribution
 * and the number of partitions. Of the options, those for threads, memory and progress apply. */
PM_API int pm_rebalance(pm_library *lib, const char *distribute, unsigned partitions,
                        const pm_load_options *opts, pm_error *err);

/* Merges each partition's segments, and leaves nothing of deleted or replaced text in them. */
PM_API int pm_optimize(pm_library *lib, pm_error *err);

/* Inspecting */

typedef struct {
    uint64_t records, bytes, segments;
} pm_partition_info;

/* The library allocates this, so later releases may append fields. */
typedef struct {
    uint64_t records, words, bytes;
    uint64_t commit; /* counts the changes since creation */
    unsigned format;
    const char *language, *distribute;
    /* Nonzero if Unicode or the stemmer differs from that which the library was created with. A few
     * words may then be found only after loading into a new library. */
    int word_rules_changed;
    const pm_partition_info *partitions;
    size_t partition_count;
    const char *const *fields; /* in byte order */
    size_t field_count;
} pm_info;

PM_API int pm_library_info(pm_info **out, pm_library *lib, pm_error *err);
PM_API void pm_info_free(pm_info *info);

typedef void (*pm_problem_fn)(const char *problem, void *context);

/* Reads every byte, and tests that the parts of the library agree. Returns PM_ECORRUPT if they do
 * not, after calling `report`, which may be NULL, on this thread for each problem. */
PM_API int pm_library_check(pm_library *lib, pm_problem_fn report, void *context, pm_error *err);

#ifdef __cplusplus
}
#endif

#include "pressmark/extract.h"
#include "pressmark/packing.h"
#include "pressmark/public.h"
#include "pressmark/xml.h"

#endif
