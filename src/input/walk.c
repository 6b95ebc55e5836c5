#include "input/walk.h"

#include "input/json.h"
#include "store/home.h"
#include "text/charset.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* File times move in ticks of up to 10 ms. */
#define STAMP_TICK_NS ((uint64_t)20 * 1000 * 1000)

typedef struct {
    char *path;  /* its real one, so that a file has one path however it is reached */
    DIR *stream; /* open, so that its files are found without walking the whole path */
    dev_t device;
    ino_t inode;
    pm_buffer names;  /* each ends with NUL, and a folder's with "/" before that */
    pm_buffer sorted; /* char * */
    size_t next;
} folder;

void pm_source_free(pm_source *source)
{
    free(source->path);
    free(source->name);
    source->path = source->name = NULL;
}

static void leave_folder(pm_walk *walk)
{
    walk->folders.size -= sizeof(folder);
    folder *left = PM_ITEMS(folder, &walk->folders) + PM_COUNT(folder, &walk->folders);
    closedir(left->stream);
    free(left->path);
    pm_buffer_free(&left->names);
    pm_buffer_free(&left->sorted);
}

void pm_walk_free(pm_walk *walk)
{
    while (walk->folders.size > 0)
        leave_folder(walk);
    pm_buffer_free(&walk->folders);
}

static bool is_folder(DIR *within, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(within), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

/* The slash after a folder's name makes this order that of whole paths. Leaves errno on failure. */
static bool list_folder(folder *listed, DIR *stream)
{
    for (const struct dirent *entry; errno = 0, (entry = readdir(stream));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        pm_write_bytes(&listed->names, pm_slice_of(entry->d_name));
        pm_write_bytes(&listed->names, pm_slice_of(is_folder(stream, entry) ? "/" : ""));
        PM_PUSH(char, &listed->names, '\0');
    }
    if (errno)
        return false;
    char *names = PM_ITEMS(char, &listed->names);
    for (size_t at = 0; !listed->names.failed && at < listed->names.size;
         at += strlen(names + at) + 1)
        PM_PUSH(char *, &listed->sorted, names + at);
    pm_buffer_sort(&listed->sorted, sizeof(char *), pm_compare_strings);
    errno = ENOMEM;
    return !listed->names.failed && !listed->sorted.failed;
}

static int skip(pm_source *source, const char *reason, pm_error *why)
{
    source->kind = PM_SOURCE_SKIPPED;
    pm_error_set(why, 0, "skipped: %s", reason);
    return 1;
}

static int unreadable(pm_source *source, const char *action, pm_error *why)
{
    source->kind = PM_SOURCE_UNREADABLE;
    return pm_fail_system(why, NULL, action) == PM_ENOMEM ? PM_ENOMEM : 1;
}

/* One that was found in another has that one's real path, and then its name and a slash. */
static char *real_path_of_folder(const char *path, bool was_found)
{
    struct stat status;
    char *plain = was_found ? strndup(path, strlen(path) - (path[strlen(path) - 1] == '/')) : NULL;
    if (plain && lstat(plain, &status) == 0 && S_ISDIR(status.st_mode))
        return plain;
    free(plain);
    return realpath(path, NULL);
}

/* Returns 0 once inside, or as pm_walk_next() does. */
static int enter_folder(pm_source *source, pm_walk *walk, const struct stat *status, pm_error *why)
{
    for (size_t i = 0; i < PM_COUNT(folder, &walk->folders); i++) {
        const folder *outer = PM_ITEMS(folder, &walk->folders) + i;
        if (outer->device == status->st_dev && outer->inode == status->st_ino)
            return skip(source, "a link to a folder that holds it", why);
    }
    folder *entered = pm_buffer_reserve(&walk->folders, sizeof *entered);
    if (!entered)
        return pm_fail_memory(why);
    DIR *stream = opendir(source->path);
    if (!stream)
        return unreadable(source, "open the folder", why);
    walk->folders.size += sizeof *entered;
    *entered = (folder){real_path_of_folder(source->path, walk->folders.size > 0), stream,
                        .device = status->st_dev, .inode = status->st_ino};
    int rc = 0;
    if (faccessat(dirfd(stream), PM_MARKER_NAME, F_OK, 0) == 0)
        rc = skip(source, "a Pressmark library", why);
    else if (!entered->path || !list_folder(entered, stream))
        rc = unreadable(source, "read the folder", why);
    if (rc != 0)
        leave_folder(walk);
    else
        pm_source_free(source);
    return rc;
}

/* `name` leads to the source from the open folder `within`, which for an argument is AT_FDCWD. */
static int examine(pm_source *source, pm_walk *walk, int within, const char *name, pm_error *why)
{
    struct stat status;
    if (fstatat(within, name, &status, 0) < 0)
        return unreadable(source, "open", why);
    if (S_ISDIR(status.st_mode))
        return enter_folder(source, walk, &status, why);
    if (!S_ISREG(status.st_mode)) {
        source->kind = PM_SOURCE_STREAM;
        return within == AT_FDCWD ? 1 : skip(source, "not a regular file", why);
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    source->stamp = pm_file_stamp_of(&status);
    source->just_changed = pm_nanoseconds(now) - source->stamp.changed_ns < STAMP_TICK_NS;
    return 1;
}

/* A file has one path however it is reached: its folder's real path, and its own name even if that
 * is a link. /dev/stdin and its like are only ways to another file, or to a pipe with no path.
 * Returns NULL if memory runs out. */
static char *canonical_path(const char *path)
{
    struct stat status;
    const char *slash = strrchr(path, '/');
    char *real = NULL;
    if (strcmp(path, "/dev/stdin") == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
        stat(path, &status) < 0 || S_ISDIR(status.st_mode)) {
        real = realpath(path, NULL);
    } else {
        char *parent = slash ? strndup(path, (size_t)(slash + 1 - path)) : strdup(".");
        char *real_parent = parent ? realpath(parent, NULL) : NULL;
        real = real_parent ? pm_path_join(real_parent, slash ? slash + 1 : path) : NULL;
        free(real_parent);
        free(parent);
    }
    return real || errno == ENOMEM ? real : strdup(path);
}

static char *name_of_path(const char *path)
{
    path = strcmp(path, PM_STANDARD_INPUT) == 0 ? "stdin" : path;
    if (pm_is_utf8(path, strlen(path)))
        return strdup(path);
    pm_buffer escaped = {0};
    pm_charset_escape(&escaped, pm_slice_of(path));
    const char *text = pm_buffer_string(&escaped);
    char *name = escaped.failed ? NULL : strdup(text);
    pm_buffer_free(&escaped);
    return name;
}

char *pm_source_name_of(const char *argument)
{
    char *path =
        strcmp(argument, PM_STANDARD_INPUT) == 0 ? strdup(argument) : canonical_path(argument);
    char *name = path ? name_of_path(path) : NULL;
    free(path);
    return name;
}

static int next_argument(pm_source *source, pm_walk *walk, pm_error *why)
{
    const char *argument = walk->arguments[walk->next++];
    bool is_standard_input = strcmp(argument, PM_STANDARD_INPUT) == 0;
    source->path = is_standard_input ? strdup(argument) : canonical_path(argument);
    if (!source->path)
        return pm_fail_memory(why);
    if (!is_standard_input)
        return examine(source, walk, AT_FDCWD, source->path, why);
    source->kind = PM_SOURCE_STREAM;
    return 1;
}

static int next_in_folder(pm_source *source, pm_walk *walk, pm_error *why)
{
    folder *inner = PM_ITEMS(folder, &walk->folders) + PM_COUNT(folder, &walk->folders) - 1;
    if (inner->next == PM_COUNT(char *, &inner->sorted)) {
        leave_folder(walk);
        return 0;
    }
    const char *name = PM_ITEMS(char *, &inner->sorted)[inner->next++];
    source->path = pm_path_join(inner->path, name);
    if (!source->path)
        return pm_fail_memory(why);
    bool is_office_lock = strncmp(name, "~$", 2) == 0;
    return name[0] == '.' || is_office_lock
               ? skip(source, "hidden", why)
               : examine(source, walk, dirfd(inner->stream), name, why);
}

int pm_walk_next(pm_source *source, pm_walk *walk, pm_error *why)
{
    int rc = 0;
    *source = (pm_source){0};
    while (rc == 0 && (walk->folders.size > 0 || walk->next < walk->count))
        rc = walk->folders.size ? next_in_folder(source, walk, why)
                                : next_argument(source, walk, why);
    if (rc <= 0)
        return rc;
    source->name = name_of_path(source->path);
    return source->name ? 1 : pm_fail_memory(why);
}
