/* Files: whole reads and writes, mappings, and stamps that tell whether one has changed. */
#ifndef PM_BASE_FILE_H
#define PM_BASE_FILE_H

#include "base/buffer.h"
#include "base/error.h"

#include <sys/stat.h>

typedef struct {
    uint64_t size, inode, modified_ns, changed_ns;
} pm_file_stamp;

uint64_t pm_nanoseconds(struct timespec time);
pm_file_stamp pm_file_stamp_of(const struct stat *status);

/* Appends `size` bytes, or fewer at the end of the file. `name` is for messages. */
int pm_file_read(pm_buffer *into, int fd, size_t size, const char *name, pm_error *err);
int pm_file_write(int fd, pm_slice bytes, const char *name, pm_error *err);

/* Opens a file in `folder` that has no name, and so vanishes when it is closed. */
int pm_file_temporary(int *fd, const char *folder, pm_error *err);

/* Syncs a file or a folder. One that we may not read cannot be synced, and is no reason to fail. */
int pm_file_sync(const char *path, const char *name, pm_error *err);

/* Accepts -1, and leaves -1. */
void pm_file_close(int *fd);

/* Maps the first `size` bytes, padded and read-only. */
int pm_map_open(pm_slice *map, int fd, size_t size, const char *name, pm_error *err);

/* Takes the pages of a range that has been read out of the resident set. */
void pm_map_release(pm_slice range);
void pm_map_close(pm_slice *map);

/* "FOLDER/NAME" in new memory, or NULL. */
char *pm_path_join(const char *folder, const char *name);

/* Seconds on a clock that never goes back. */
double pm_now(void);

#endif
