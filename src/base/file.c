#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

uint64_t pm_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

pm_file_stamp pm_file_stamp_of(const struct stat *status)
{
    return (pm_file_stamp){(uint64_t)status->st_size, status->st_ino,
                           pm_nanoseconds(status->st_mtim), pm_nanoseconds(status->st_ctim)};
}

int pm_file_read(pm_buffer *into, int fd, size_t size, const char *name, pm_error *err)
{
    if (!pm_buffer_reserve(into, size))
        return pm_fail_memory(err);
    while (size > 0) {
        ssize_t got = read(fd, into->data + into->size, size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return pm_fail_system(err, name, "read");
        if (got > 0) {
            into->size += (size_t)got;
            size -= (size_t)got;
        }
    }
    return 0;
}

int pm_file_write(int fd, pm_slice bytes, const char *name, pm_error *err)
{
    while (bytes.size > 0) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return pm_fail_system(err, name, "write");
        if (written > 0)
            bytes = pm_slice_from(bytes, (size_t)written);
    }
    return 0;
}

int pm_file_temporary(int *fd, const char *folder, pm_error *err)
{
    char *path = pm_path_join(folder, "spool-XXXXXX");
    if (!path)
        return pm_fail_memory(err);
    *fd = mkostemp(path, O_CLOEXEC);
    int rc = *fd < 0 ? pm_fail_system(err, folder, "create a temporary file") : 0;
    if (rc == 0)
        unlink(path);
    free(path);
    return rc;
}

int pm_file_sync(const char *path, const char *name, pm_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_done = fd < 0 ? errno == EACCES : fsync(fd) == 0;
    int rc = is_done ? 0 : pm_fail_system(err, name, "sync");
    pm_file_close(&fd);
    return rc;
}

void pm_file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

int pm_map_open(pm_slice *map, int fd, size_t size, const char *name, pm_error *err)
{
    /* The file is laid over a slightly longer run of zero pages, which supplies the padding. */
    void *pages = mmap(NULL, size + PM_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return pm_fail_system(err, name, "map");
    *map = pm_slice_at(pages, size);
    if (size > 0 && mmap(pages, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED) {
        int rc = pm_fail_system(err, name, "map");
        pm_map_close(map);
        return rc;
    }
    return 0;
}

void pm_map_release(pm_slice range)
{
    size_t before = (uintptr_t)range.data % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(range.data - before), range.size + before, MADV_DONTNEED);
}

void pm_map_close(pm_slice *map)
{
    if (map->data)
        munmap((void *)map->data, map->size + PM_PADDING);
    *map = (pm_slice){0};
}

char *pm_path_join(const char *folder, const char *name)
{
    const char *separator = pm_slice_ends(pm_slice_of(folder), pm_slice_of("/")) ? "" : "/";
    char *path;
    return asprintf(&path, "%s%s%s", folder, separator, name) < 0 ? NULL : path;
}

double pm_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)pm_nanoseconds(now) / 1e9;
}
