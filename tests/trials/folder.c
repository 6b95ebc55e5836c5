#include "folder.h"

#include "base/file.h"
#include "trial.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void read_whole_file(pm_buffer *bytes, const char *path)
{
    pm_error err;
    int fd = open(path, O_RDONLY);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        give_up("cannot read %s", path);
    require_done(pm_file_read(bytes, fd, (size_t)status.st_size, path, &err), &err);
    close(fd);
}

void write_whole_file(const char *folder, const char *name, pm_slice bytes)
{
    char *path = pm_path_join(folder, name);
    pm_error err;
    if (!path)
        give_up("out of memory");
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require_done(pm_file_write(fd, bytes, path, &err), &err);
    close(fd);
    free(path);
}

/* The names of folders end with a slash. */
static glob_t list_entries(const char *path)
{
    char pattern[PATH_MAX];
    glob_t entries = {0};
    snprintf(pattern, sizeof pattern, "%s/{*/*,*}", path);
    glob(pattern, GLOB_BRACE | GLOB_MARK, NULL, &entries);
    return entries;
}

void hold_folder(held_folder *folder, const char *path)
{
    glob_t entries = list_entries(path);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        const char *entry = entries.gl_pathv[i];
        if (pm_slice_ends(pm_slice_of(entry), pm_slice_of("/")))
            continue;
        if (folder->count == PM_LENGTH(folder->files))
            give_up("%s has too many files", path);
        held_file *file = &folder->files[folder->count++];
        snprintf(file->name, sizeof file->name, "%s", entry + strlen(path) + 1);
        read_whole_file(&file->bytes, entry);
        folder->bytes += file->bytes.size;
    }
    globfree(&entries);
}

void empty_library(const char *path)
{
    glob_t entries = list_entries(path);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        unlink(entries.gl_pathv[i]);
    globfree(&entries);
}

void lay_out_folder(const held_folder *folder, const char *path)
{
    empty_library(path);
    char database[PATH_MAX];
    snprintf(database, sizeof database, "%s/db", path);
    mkdir(path, 0777);
    mkdir(database, 0777);
    for (const held_file *file = folder->files; file < folder->files + folder->count; file++)
        write_whole_file(path, file->name, pm_buffer_slice(&file->bytes));
}
