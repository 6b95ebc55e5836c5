/* RocksDB only appends to its files, and changes their set only within the gate. So files that are
 * mapped within it make a database, however long the copying then takes. */
#include "store/copy.h"

#include "base/file.h"
#include "store/logs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    pm_slice bytes;
    char name[NAME_MAX + 1];
} held_file;

static int hold_file(pm_buffer *files, const pm_home *home, DIR *folder, const char *name,
                     pm_error *err)
{
    if (*name == '.' || strcmp(name, "LOCK") == 0 || strncmp(name, "LOG", 3) == 0)
        return 0;
    held_file *file = pm_buffer_reserve(files, sizeof *file);
    if (!file)
        return pm_fail_memory(err);
    int fd = openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : pm_fail_system(err, home->path, "read the library");
    pm_copy_string(&(char *){file->name}, pm_slice_of(name));
    off_t size = lseek(fd, 0, SEEK_END);
    int rc = size < 0 ? pm_fail_system(err, home->path, "read the library")
                      : pm_map_open(&file->bytes, fd, (size_t)size, home->path, err);
    files->size += rc == 0 ? sizeof *file : 0;
    pm_file_close(&fd);
    return rc;
}

static int hold_files(pm_buffer *files, pm_home *home, pm_error *err)
{
    pm_home_enter_gate(home, false);
    DIR *folder = opendir(home->database);
    int rc =
        folder ? pm_home_read_note(home, err) : pm_fail_system(err, home->path, "read the library");
    for (const struct dirent *entry; folder && rc == 0 && (errno = 0, entry = readdir(folder));)
        rc = hold_file(files, home, folder, entry->d_name, err);
    if (rc == 0 && errno)
        rc = pm_fail_system(err, home->path, "read the library");
    pm_home_leave_gate(home);
    if (folder)
        closedir(folder);
    return rc;
}

static int copy_file(const held_file *file, int folder, const char *destination, pm_error *err)
{
    int fd = openat(folder, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_whole = fd >= 0 && pm_file_write(fd, file->bytes, destination, NULL) == 0;
    int rc = is_whole && fsync(fd) == 0 ? 0 : pm_fail_system(err, destination, "write the backup");
    pm_file_close(&fd);
    pm_map_release(file->bytes);
    return rc;
}

/* CURRENT, which makes the rest a database, comes last. An earlier try may have left files. */
static int copy_files(const pm_buffer *files, const pm_home *copy, pm_error *err)
{
    DIR *folder =
        mkdir(copy->database, 0777) == 0 || errno == EEXIST ? opendir(copy->database) : NULL;
    if (!folder)
        return pm_fail_system(err, copy->path, "write the backup");
    unlinkat(dirfd(folder), "CURRENT", 0);
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    int rc = 0;
    for (int last = 0; last < 2; last++) {
        for (size_t i = 0; rc == 0 && i < PM_COUNT(held_file, files); i++) {
            const held_file *file = PM_ITEMS(held_file, files) + i;
            if ((strcmp(file->name, "CURRENT") == 0) == last)
                rc = copy_file(file, dirfd(folder), copy->path, err);
        }
    }
    if (rc == 0 && fsync(dirfd(folder)) < 0)
        rc = pm_fail_system(err, copy->path, "write the backup");
    closedir(folder);
    return rc;
}

static int copy_into(pm_home *original, const char *destination, pm_error *err)
{
    pm_home copy;
    pm_buffer files = {0};
    int rc = pm_home_open(&copy, destination, PM_ACCESS_CREATE, err);
    if (rc == 0 && !copy.unfinished)
        rc = pm_fail(err, PM_EINVAL,
                     "%s: a library is there already, and was left as it is; a backup needs a new "
                     "or empty folder",
                     destination);
    if (rc == 0)
        rc = hold_files(&files, original, err);
    if (rc == 0)
        rc = copy_files(&files, &copy, err);
    if (rc == 0 && (rc = pm_home_finish(&copy, err)) == 0) {
        rc = pm_home_note_commit(&copy, original->noted_commit, err);
        pm_logs_note(&(pm_log_marks){0}, &copy, true);
    }
    for (size_t i = 0; i < PM_COUNT(held_file, &files); i++)
        pm_map_close(&PM_ITEMS(held_file, &files)[i].bytes);
    pm_buffer_free(&files);
    pm_home_close(&copy);
    return rc;
}

/* The gate works between openings, so this is one of its own. */
int pm_store_copy(const char *path, const char *destination, pm_error *err)
{
    pm_home original;
    int rc = pm_home_open(&original, path, PM_ACCESS_READ, err);
    if (rc == 0)
        rc = copy_into(&original, destination, err);
    pm_home_close(&original);
    return rc;
}
