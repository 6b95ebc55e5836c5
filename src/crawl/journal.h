/* What a crawl keeps on disk: the archive, and beside it FILE.frontier, a log of steps.
 *
 * The log starts with a line that names the format, a pm_part, and their seal.
 *
 * A step queues links, or finishes one and adds its records to the archive. Its entry is written
 * after its records and sealed with a hash, so a step is wholly done or not at all: opening drops
 * whatever follows the last whole step from both files. Each entry is sized, and holds the numbers
 * of `step_head` in journal.c, then the links, then the seal.
 */
#ifndef PM_CRAWL_JOURNAL_H
#define PM_CRAWL_JOURNAL_H

#include "base/error.h"
#include "crawl/link.h"

/* Ends a message about files that cannot be resumed. */
#define PM_START_AGAIN "; --force starts again, or give another name"

typedef struct pm_journal pm_journal;

/* Whose files these are. */
typedef struct {
    uint64_t crawl; /* drawn at its start */
    uint32_t rank, ranks;
} pm_part;

typedef struct {
    bool has_records; /* the archive is there, and not empty */
    bool has_pages;   /* by the log */
    pm_part part;     /* if it has records */
} pm_finding;

/* Looks at the files and changes nothing. Fails for an archive that has no log. */
int pm_journal_inspect(pm_finding *finding, const char *archive, pm_error *err);

typedef struct {
    pm_slice records;
    uint64_t finished; /* a link's key, or 0 */
    bool is_page;      /* the finished link counts as one */
    pm_slice links;
} pm_step;

typedef int (*pm_replay_fn)(void *context, const pm_link *link, pm_place place, bool is_finished,
                            pm_error *err);

/* Resumes, and calls `replay` for every link that was ever queued, in order; a link may come more
 * than once. Or it starts afresh as `part`, if there is no archive yet or `afresh` is set. An
 * archive that the log does not describe is refused, and left as it is. */
int pm_journal_open(pm_journal **out, const char *archive, pm_part part, bool afresh,
                    pm_replay_fn replay, void *context, pm_error *err);

uint64_t pm_journal_pages(pm_journal *journal);
uint64_t pm_journal_archive_size(pm_journal *journal);

/* Threads may call these three at once. */

/* Sets *links_offset to where the step's links now lie. After one failure, all steps fail. */
int pm_journal_append(uint64_t *links_offset, pm_journal *journal, const pm_step *step,
                      pm_error *err);

/* The link lends from `bytes`. */
int pm_journal_read(pm_link *link, pm_buffer *bytes, const pm_journal *journal, pm_place place,
                    pm_error *err);

/* Makes the steps so far survive a power failure. They survive a killed process without it. */
int pm_journal_sync(pm_journal *journal, pm_error *err);

/* Syncs, notes that the archive ends here, and frees the journal, which may be NULL. */
int pm_journal_close(pm_journal *journal, pm_error *err);

#endif
