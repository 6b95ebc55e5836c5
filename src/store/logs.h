/* Guards RocksDB's two logs: its MANIFEST, which lists its files, and its log of writes.
 *
 * RocksDB takes a log that is cut short, or damaged near its end, for the work of a crash. It then
 * opens as of an earlier moment, and a writer deletes the files that came later. So the durable
 * length and checksum of each are noted in a file of ours, and tested before RocksDB sees them.
 * Logs only grow, so a note that is lost leaves an earlier one that is still true.
 *
 * These calls are made within the gate. */
#ifndef PM_STORE_LOGS_H
#define PM_STORE_LOGS_H

#include "store/home.h"

typedef struct {
    uint64_t number, size, crc; /* number 0: none */
} pm_log_mark;

/* It starts as {0}. */
typedef struct {
    pm_log_mark manifest, writes;
} pm_log_marks;

/* The MANIFEST must be durable, as it is after any change that has succeeded. */
void pm_logs_note(pm_log_marks *marks, const pm_home *home, bool writes_are_durable);

/* The second takes back what has been added since the first. Nothing may be written after it. */
pm_log_mark pm_logs_end_of_manifest(const pm_home *home);
void pm_logs_cut_manifest(const pm_home *home, pm_log_mark end);

int pm_logs_verify(const pm_home *home, pm_error *err);

/* Reports what RocksDB has found wrong with its log of writes. */
int pm_logs_fail_writes(const pm_home *home, const char *finding, pm_error *err);

#endif
