/* Preloaded into a rank, this kills it just before its DIE_AT'th step of a commit: a write to
 * RocksDB's log, or a sync of that. With DIE_ANYWHERE, any sync is a step too. */
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_log(int fd)
{
    char link[64];
    char path[4096];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t size = readlink(link, path, sizeof path);
    return size > 4 && memcmp(path + size - 4, ".log", 4) == 0;
}

static void take_step(bool counts)
{
    static atomic_long steps;
    const char *last = getenv("DIE_AT");
    if (counts && last && ++steps == strtol(last, NULL, 10))
        raise(SIGKILL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t write(int fd, const void *bytes, size_t size)
{
    take_step(is_log(fd));
    return syscall(SYS_write, fd, bytes, size);
}

int fdatasync(int fd)
{
    take_step(getenv("DIE_ANYWHERE") || is_log(fd));
    return (int)syscall(SYS_fdatasync, fd);
}

int fsync(int fd)
{
    return fdatasync(fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
