/* A model of the disk under the arena, which keeps only what POSIX promises: a file's bytes as of
 * its last sync, and a folder's entries as of the folder's. */
#ifndef PM_TESTS_DISK_H
#define PM_TESTS_DISK_H

#include <stdbool.h>
#include <stdint.h>

/* What becomes of all that was not synced. */
typedef enum {
    ALL_LOST,
    SOME_LOST, /* each folder is old or new, and each file old, new or with a part of its growth */
    NONE_LOST  /* as when only the process dies */
} unsynced_fate;

/* Starts with the arena as it stands, all of it durable. */
void disk_start(unsynced_fate fate, uint64_t seed);
void disk_stop(void);

/* Does nothing outside the arena, or while the model is stopped. */
void disk_sync(int fd);

/* Sets aside what a power cut would leave now. Work in the arena may go on. */
void disk_cut_power(void);

/* Puts that in the arena's place. */
void disk_reboot(void);

/* Whether this thread's calls are the model's own. */
bool disk_is_calling(void);

#endif
