#include "pack/new_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The draft's name is fixed, so that the next run clears up after one that was killed. */
static int open_draft(pm_new_file *file, pm_error *err)
{
    if (asprintf(&file->draft_path, "%s.packing", file->path) < 0) {
        file->draft_path = NULL;
        return pm_fail_memory(err);
    }
    file->fd = open(file->draft_path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (file->fd < 0 || fstat(file->fd, &file->draft) < 0)
        return pm_fail_system(err, file->path, "create");
    /* A lock that has just come free may be on a draft that has since become the archive. */
    struct stat named;
    if (flock(file->fd, LOCK_EX | LOCK_NB) < 0 || stat(file->draft_path, &named) < 0 ||
        !is_same_file(&named, &file->draft)) {
        pm_file_close(&file->fd);
        return pm_fail(err, PM_EBUSY, "%s: another process is writing it", file->path);
    }
    return ftruncate(file->fd, 0) < 0 ? pm_fail_system(err, file->path, "create") : 0;
}

int pm_new_file_open(pm_new_file *file, const char *path, bool may_replace, pm_error *err)
{
    *file = (pm_new_file){.path = path, .fd = -1};
    if (stat(path, &file->replaced) == 0) {
        if (!S_ISREG(file->replaced.st_mode))
            return pm_fail(err, PM_EINVAL, "%s: not a regular file; name the archive first", path);
        if (!may_replace)
            return pm_fail(err, PM_EINVAL, "%s: exists already; --force replaces it", path);
    }
    return open_draft(file, err);
}

bool pm_new_file_is(const pm_new_file *file, const struct stat *other)
{
    return is_same_file(other, &file->draft) || is_same_file(other, &file->replaced);
}

int pm_new_file_commit(pm_new_file *file, pm_error *err)
{
    if (fsync(file->fd) < 0 || rename(file->draft_path, file->path) < 0)
        return pm_fail_system(err, file->path, "write");
    pm_file_close(&file->fd);
    return pm_file_sync(dirname(file->draft_path), file->path, err);
}

void pm_new_file_close(pm_new_file *file)
{
    if (file->fd >= 0)
        unlink(file->draft_path);
    pm_file_close(&file->fd);
    free(file->draft_path);
    file->draft_path = NULL;
}
