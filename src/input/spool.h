/* A buffer for input of any size. Once it is large it moves to a mapped temporary file, which the
 * system can page out, so memory does not grow with a record. It starts as {folder}. */
#ifndef PM_INPUT_SPOOL_H
#define PM_INPUT_SPOOL_H

#include "base/file.h"

typedef struct {
    const char *folder;
    pm_buffer bytes; /* may be written to only within what has been reserved */
    bool in_file;
    int fd;
} pm_spool;

/* Makes room for `extra` more bytes. A failure sticks in `bytes`. */
int pm_spool_reserve(pm_spool *spool, size_t extra, pm_error *err);
int pm_spool_append(pm_spool *spool, pm_slice bytes, pm_error *err);

/* Both leave it empty and ready for use; the first keeps memory, though not a file. */
void pm_spool_clear(pm_spool *spool);
void pm_spool_free(pm_spool *spool);

#endif
