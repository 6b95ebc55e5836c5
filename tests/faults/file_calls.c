/* The C library's calls on files. The program defines them, so RocksDB's come here too. Only those
 * on the arena can fail. */
#include "arena.h"
#include "disk.h"
#include "trigger.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

#define INTERPOSE(type, name, parameters)                                                          \
    __attribute__((visibility("default"))) type own_##name parameters __asm__(#name);              \
    type own_##name parameters

typedef enum { NEEDS_NO_ROOM, NEEDS_ROOM } need;

/* `path` is NULL if the call is on `fd` itself. */
static bool fails(int fd, const char *path, need room)
{
    fault_kind kind = trigger_kind();
    bool applies = kind == FAULT_DEVICE || kind == FAULT_POWER_CUT ||
                   (kind == FAULT_SPACE && room == NEEDS_ROOM);
    if (!applies || disk_is_calling() || !arena_holds(fd, path) || !trigger_strikes(kind))
        return false;
    if (kind == FAULT_POWER_CUT) {
        disk_cut_power();
        return false;
    }
    errno = kind == FAULT_SPACE ? ENOSPC : EIO;
    return true;
}

static int open_at(int folder, const char *path, int flags, va_list rest)
{
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    return fails(folder, path, flags & O_CREAT ? NEEDS_ROOM : NEEDS_NO_ROOM)
               ? -1
               : REAL(openat)(folder, path, flags, mode);
}

INTERPOSE(int, open, (const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_at(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

INTERPOSE(int, openat, (int folder, const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_at(folder, path, flags, rest);
    va_end(rest);
    return fd;
}

INTERPOSE(DIR *, opendir, (const char *path))
{
    return fails(AT_FDCWD, path, NEEDS_NO_ROOM) ? NULL : REAL(opendir)(path);
}

INTERPOSE(int, mkostemp, (char *path, int flags))
{
    return fails(AT_FDCWD, path, NEEDS_ROOM) ? -1 : REAL(mkostemp)(path, flags);
}

INTERPOSE(ssize_t, pread, (int fd, void *bytes, size_t size, off_t at))
{
    return fails(fd, NULL, NEEDS_NO_ROOM) ? -1 : REAL(pread)(fd, bytes, size, at);
}

/* A write that fails leaves half of its bytes. */
INTERPOSE(ssize_t, write, (int fd, const void *bytes, size_t size))
{
    if (!fails(fd, NULL, NEEDS_ROOM))
        return REAL(write)(fd, bytes, size);
    int cause = errno;
    REAL(write)(fd, bytes, size / 2);
    errno = cause;
    return -1;
}

INTERPOSE(ssize_t, pwrite, (int fd, const void *bytes, size_t size, off_t at))
{
    return fails(fd, NULL, NEEDS_ROOM) ? -1 : REAL(pwrite)(fd, bytes, size, at);
}

INTERPOSE(ssize_t, sendfile, (int fd, int from, off_t *at, size_t size))
{
    return fails(fd, NULL, NEEDS_ROOM) ? -1 : REAL(sendfile)(fd, from, at, size);
}

INTERPOSE(int, ftruncate, (int fd, off_t size))
{
    return fails(fd, NULL, NEEDS_NO_ROOM) ? -1 : REAL(ftruncate)(fd, size);
}

INTERPOSE(int, posix_fallocate, (int fd, off_t at, off_t size))
{
    return fails(fd, NULL, NEEDS_ROOM) ? errno : REAL(posix_fallocate)(fd, at, size);
}

/* Only the model of the disk is synced, so no trial waits for the real one. */
static int sync_model(int fd)
{
    if (fails(fd, NULL, NEEDS_ROOM))
        return -1;
    disk_sync(fd);
    return 0;
}

INTERPOSE(int, fsync, (int fd))
{
    return sync_model(fd);
}

INTERPOSE(int, fdatasync, (int fd))
{
    return sync_model(fd);
}

INTERPOSE(int, rename, (const char *from, const char *to))
{
    return fails(AT_FDCWD, to, NEEDS_ROOM) ? -1 : REAL(rename)(from, to);
}

INTERPOSE(int, link, (const char *from, const char *to))
{
    return fails(AT_FDCWD, to, NEEDS_ROOM) ? -1 : REAL(link)(from, to);
}

INTERPOSE(int, mkdirat, (int folder, const char *path, mode_t mode))
{
    return fails(folder, path, NEEDS_ROOM) ? -1 : REAL(mkdirat)(folder, path, mode);
}

INTERPOSE(int, mkdir, (const char *path, mode_t mode))
{
    return own_mkdirat(AT_FDCWD, path, mode);
}

INTERPOSE(int, unlinkat, (int folder, const char *path, int flags))
{
    return fails(folder, path, NEEDS_NO_ROOM) ? -1 : REAL(unlinkat)(folder, path, flags);
}

INTERPOSE(int, unlink, (const char *path))
{
    return own_unlinkat(AT_FDCWD, path, 0);
}
