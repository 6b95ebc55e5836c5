#include "arena.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define BALLAST "ballast"
#define SMALL_DISK (256 * PM_MIB)

static char arena_path[PATH_MAX];

void give_up(const char *what)
{
    printf("cannot go on: %s: %s\n", what, strerror(errno));
    _exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    MUST(nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT);
}

void read_whole(pm_buffer *contents, int fd)
{
    struct stat status;
    MUST(fstat(fd, &status) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    contents->size = 0;
    MUST(pm_file_read(contents, fd, (size_t)status.st_size, NULL, NULL) == 0);
}

void visit_entries(int folder, entry_visitor visit, void *context)
{
    struct dirent **entries;
    int count = scandirat(folder, ".", &entries, NULL, alphasort);
    MUST(count >= 0);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        int fd = *name == '.' ? -1 : openat(folder, name, O_RDONLY | O_CLOEXEC);
        if (fd >= 0) /* another thread may have removed it */
            visit(context, name, fd);
        pm_file_close(&fd);
        free(entries[i]);
    }
    free(entries);
}

bool is_folder(int fd)
{
    struct stat status;
    MUST(fstat(fd, &status) == 0);
    return S_ISDIR(status.st_mode);
}

int make_folder(int parent, const char *name)
{
    MUST(mkdirat(parent, name, 0777) == 0);
    return openat(parent, name, O_RDONLY | O_CLOEXEC);
}

void make_file(int parent, const char *name, pm_slice contents)
{
    int fd = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    MUST(fd >= 0 && pm_file_write(fd, contents, NULL, NULL) == 0);
    close(fd);
}

static void copy_entry(void *parent, const char *name, int fd)
{
    if (is_folder(fd)) {
        int copy = make_folder(*(int *)parent, name);
        visit_entries(fd, copy_entry, &copy);
        close(copy);
        return;
    }
    pm_buffer contents = {0};
    read_whole(&contents, fd);
    make_file(*(int *)parent, name, pm_buffer_slice(&contents));
    pm_buffer_free(&contents);
}

void arena_reset(void)
{
    remove_tree(ARENA);
    int base = open("base", O_RDONLY | O_CLOEXEC);
    copy_entry(&(int){AT_FDCWD}, ARENA, base);
    close(base);
    MUST(realpath(ARENA, arena_path));
}

static bool starts_with(const char *text, const char *start)
{
    return pm_slice_starts(pm_slice_of(text), pm_slice_of(start));
}

bool arena_holds(int fd, const char *path)
{
    if (path && (fd == AT_FDCWD || *path == '/'))
        return starts_with(path, *path == '/' ? arena_path : ARENA);
    char link[32];
    char target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, target, sizeof target - 1) > 0 && starts_with(target, arena_path);
}

void arena_fill_disk(uint64_t free_pages)
{
    struct statvfs disk;
    MUST(statvfs(".", &disk) == 0 && disk.f_blocks * disk.f_frsize <= SMALL_DISK);
    MUST(disk.f_bavail > free_pages);
    int fd = open(BALLAST, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    MUST(fallocate(fd, 0, 0, (off_t)((disk.f_bavail - free_pages) * disk.f_frsize)) == 0);
    close(fd);
}

void arena_free_disk(void)
{
    remove_tree(BALLAST);
}
