#include "store/home.h"

#include "base/file.h"
#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define MARKER_TEXT "Pressmark library, format "
#define NOTE_TEXT "\ncommit "
#define HASH_TEXT "\nhash "
#define SCRATCH_NAME "tmp"
#define LOCK_NAME "writer.lock"
enum { MARKER_SIZE = 96 };

int pm_home_open_file(const pm_home *home, const char *name, int flags)
{
    char *path = pm_path_join(home->absolute ? home->absolute : home->path, name);
    int fd = path ? open(path, flags | O_CLOEXEC, 0666) : -1;
    free(path);
    return fd;
}

int pm_home_fail_damaged(const pm_home *home, const char *name, const char *what, pm_error *err)
{
    return pm_fail(err, PM_ECORRUPT, "%s: the library is damaged: %s %s", home->path, name, what);
}

static int fail_foreign(const pm_home *home, pm_access access, pm_error *err)
{
    if (access != PM_ACCESS_CREATE)
        return pm_fail(err, PM_ENOTFOUND, "%s: not a Pressmark library", home->path);
    return pm_fail(err, PM_ENOTFOUND,
                   "%s: not a Pressmark library, so it was left as it is; a new library needs a "
                   "new or empty folder",
                   home->path);
}

/* Fails unless the folder holds nothing but a file system's own entries and, if `ours`, a
 * library's. */
static int require_vacant(const pm_home *home, bool ours, pm_access access, pm_error *err)
{
    static const char *const names[] = {
        ".", "..", "lost+found", PM_MARKER_NAME, PM_DATABASE_NAME, SCRATCH_NAME, LOCK_NAME};
    size_t allowed = ours ? PM_LENGTH(names) : 4;
    DIR *folder = opendir(home->path);
    if (!folder)
        return errno == ENOTDIR ? fail_foreign(home, access, err)
                                : pm_fail_system(err, home->path, "read the folder");
    bool vacant = true;
    for (const struct dirent *entry; errno = 0, vacant && (entry = readdir(folder));) {
        vacant = false;
        for (size_t i = 0; i < allowed; i++)
            vacant |= strcmp(entry->d_name, names[i]) == 0;
    }
    int rc = errno    ? pm_fail_system(err, home->path, "read the folder")
             : vacant ? 0
                      : fail_foreign(home, access, err);
    closedir(folder);
    return rc;
}

static int open_marker(pm_home *home, pm_access access, pm_error *err)
{
    home->marker = pm_home_open_file(home, PM_MARKER_NAME, O_RDONLY);
    if (home->marker >= 0)
        return 0;
    if (errno != ENOENT && errno != ENOTDIR)
        return pm_fail_system(err, home->path, "open the library");
    struct stat status;
    if (access != PM_ACCESS_CREATE && stat(home->path, &status) < 0)
        return pm_fail(err, PM_ENOTFOUND, "%s: no such library", home->path);
    if (access == PM_ACCESS_CREATE && mkdir(home->path, 0777) < 0 && errno != EEXIST)
        return pm_fail_system(err, home->path, "create the library");
    int rc = access == PM_ACCESS_CREATE ? require_vacant(home, false, access, err)
                                        : fail_foreign(home, access, err);
    if (rc < 0)
        return rc;
    home->marker = pm_home_open_file(home, PM_MARKER_NAME, O_RDONLY | O_CREAT);
    return home->marker < 0 ? pm_fail_system(err, home->path, "create the library") : 0;
}

/* Every format starts its marker alike, and ends it with the hash of what is before. */
static bool is_sound_marker(const char *text)
{
    const char *hash = strstr(text, HASH_TEXT);
    return strncmp(text, MARKER_TEXT, strlen(MARKER_TEXT)) == 0 && text[strlen(MARKER_TEXT)] &&
           (!hash || strtoull(hash + strlen(HASH_TEXT), NULL, 16) ==
                         pm_hash(pm_slice_at(text, (size_t)(hash - text))));
}

static uint64_t commit_in(const char *marker)
{
    const char *note = strstr(marker, NOTE_TEXT);
    return note ? strtoull(note + strlen(NOTE_TEXT), NULL, 10) : 0;
}

static int read_marker(pm_home *home, pm_access access, pm_error *err)
{
    char text[MARKER_SIZE] = "";
    pm_home_enter_gate(home, false);
    ssize_t size = pread(home->marker, text, sizeof text - 1, 0);
    pm_home_leave_gate(home);
    if (size < 0)
        return pm_fail_system(err, home->path, "read " PM_MARKER_NAME);
    home->unfinished = size == 0;
    home->noted_commit = commit_in(text);
    int rc = home->unfinished ? require_vacant(home, true, access, err) : 0;
    if (rc < 0)
        return rc;
    if (home->unfinished && access != PM_ACCESS_CREATE)
        return pm_fail(err, PM_ENOTFOUND, "%s: nothing has been loaded yet", home->path);
    if (home->unfinished)
        return 0;
    if (!is_sound_marker(text))
        return pm_home_fail_damaged(home, PM_MARKER_NAME, "has changed", err);
    long version = strtol(text + strlen(MARKER_TEXT), NULL, 10);
    if (version != PM_FORMAT_VERSION) {
        return pm_fail(err, PM_EVERSION,
                       "%s: the library has format %ld, and this release reads format %d",
                       home->path, version, PM_FORMAT_VERSION);
    }
    return 0;
}

static int lock_for_writing(pm_home *home, pm_error *err)
{
    home->writer_lock = pm_home_open_file(home, LOCK_NAME, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (home->writer_lock < 0)
        return pm_fail_system(err, home->path, "write to the library");
    char holder[320] = "";
    if (flock(home->writer_lock, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK)
            return pm_fail_system(err, home->path, "lock the library");
        bool named = pread(home->writer_lock, holder, sizeof holder - 1, 0) > 0;
        return pm_fail(err, PM_EBUSY, "%s: %s is writing to the library; try again when it ends",
                       home->path, named ? holder : "another process");
    }
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    snprintf(holder, sizeof holder, "process %ld on %s", (long)getpid(), host);
    /* The note overwrites the last one in place, which works on a full disk too. */
    return pm_file_write(home->writer_lock, pm_slice_at(holder, sizeof holder), home->path, err);
}

static int clear_scratch(const pm_home *home, pm_error *err)
{
    if (mkdir(home->scratch, 0777) < 0 && errno != EEXIST)
        return pm_fail_system(err, home->scratch, "create");
    DIR *folder = opendir(home->scratch);
    if (!folder)
        return pm_fail_system(err, home->scratch, "open");
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pm_slice name = pm_slice_of(entry->d_name);
        if (pm_slice_ends(name, pm_slice_of(".part")) ||
            pm_slice_starts(name, pm_slice_of("spool-")))
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
    return 0;
}

/* Otherwise a library that has lost its marker would pass for one that was never finished. The note
 * is looked for first, since a library that is being created gets it last. */
static int test_for_lost_marker(const pm_home *home, pm_error *err)
{
    int note = pm_home_open_file(home, PM_LOG_NOTE_NAME, O_PATH);
    if (note < 0)
        return 0;
    pm_file_close(&note);
    int marker = pm_home_open_file(home, PM_MARKER_NAME, O_PATH);
    struct stat status;
    bool is_lost = marker < 0 ? errno == ENOENT : fstat(marker, &status) == 0 && !status.st_size;
    pm_file_close(&marker);
    return is_lost ? pm_home_fail_damaged(home, PM_MARKER_NAME, "is missing or empty", err) : 0;
}

static int sync_inside(const pm_home *home, const char *name, pm_error *err)
{
    char *path = pm_path_join(home->absolute, name);
    int rc = path ? pm_file_sync(path, home->path, err) : pm_fail_memory(err);
    free(path);
    return rc;
}

int pm_home_open(pm_home *home, const char *path, pm_access access, pm_error *err)
{
    *home = (pm_home){.path = strdup(path), .marker = -1, .writer_lock = -1};
    if (!home->path)
        return pm_fail_memory(err);
    if (!*path)
        return pm_fail(err, PM_EINVAL, "the name of the library is empty");
    int rc = test_for_lost_marker(home, err);
    if (rc == 0)
        rc = open_marker(home, access, err);
    if (rc == 0)
        rc = read_marker(home, access, err);
    if (rc < 0)
        return rc;

    /* The caller may change its working directory while the library is open. */
    home->absolute = realpath(path, NULL);
    if (!home->absolute)
        return pm_fail_system(err, path, "open the library");
    home->database = pm_path_join(home->absolute, PM_DATABASE_NAME);
    home->scratch = pm_path_join(home->absolute, SCRATCH_NAME);
    if (!home->database || !home->scratch)
        return pm_fail_memory(err);
    if (access == PM_ACCESS_READ)
        return 0;
    rc = lock_for_writing(home, err);
    /* Whoever wrote a marker that notes no commit yet may have died before syncing it. */
    if (rc == 0 && !home->unfinished && home->noted_commit == 0)
        rc = sync_inside(home, PM_MARKER_NAME, err);
    return rc < 0 ? rc : clear_scratch(home, err);
}

/* It is not synced: a note that is lost only leaves an earlier one, which is still true. */
int pm_home_note_commit(const pm_home *home, uint64_t commit, pm_error *err)
{
    char text[MARKER_SIZE];
    size_t size = (size_t)snprintf(text, sizeof text, MARKER_TEXT "%d" NOTE_TEXT "%020" PRIu64,
                                   PM_FORMAT_VERSION, commit);
    snprintf(text + size, sizeof text - size, HASH_TEXT "%016" PRIx64 "\n",
             pm_hash(pm_slice_at(text, size)));
    int fd = pm_home_open_file(home, PM_MARKER_NAME, O_WRONLY);
    int rc = fd < 0 ? pm_fail_system(err, home->path, "write " PM_MARKER_NAME)
                    : pm_file_write(fd, pm_slice_of(text), home->path, err);
    pm_file_close(&fd);
    return rc;
}

/* Returns false, with errno, if it cannot be read. */
static bool read_note(uint64_t *commit, const pm_home *home)
{
    char text[MARKER_SIZE] = "";
    if (pread(home->marker, text, sizeof text - 1, 0) < 0)
        return false;
    *commit = commit_in(text);
    return true;
}

int pm_home_read_note(pm_home *home, pm_error *err)
{
    return read_note(&home->noted_commit, home)
               ? 0
               : pm_fail_system(err, home->path, "read " PM_MARKER_NAME);
}

bool pm_home_has_changed(const pm_home *home)
{
    struct stat held;
    struct stat named;
    char *path = NULL;
    bool is_same = asprintf(&path, "%s/" PM_MARKER_NAME, home->absolute) >= 0;
    if (!is_same)
        return true;
    is_same = fstat(home->marker, &held) == 0 && stat(path, &named) == 0 &&
              held.st_ino == named.st_ino && held.st_dev == named.st_dev;
    free(path);
    uint64_t commit;
    return !is_same || !read_note(&commit, home) || commit != home->noted_commit;
}

int pm_home_finish(pm_home *home, pm_error *err)
{
    /* The marker must not reach the disk before the entries that it vouches for. */
    int rc = sync_inside(home, ".", err);
    if (rc == 0)
        rc = sync_inside(home, "..", err);
    if (rc == 0)
        rc = pm_home_note_commit(home, 0, err);
    if (rc == 0)
        rc = sync_inside(home, PM_MARKER_NAME, err);
    home->unfinished = rc < 0;
    return rc;
}

static int remove_flat_folder(const char *path, pm_error *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? 0 : pm_fail_system(err, path, "remove");
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    return rmdir(path) < 0 ? pm_fail_system(err, path, "remove") : 0;
}

static int remove_inside(const pm_home *home, const char *name, pm_error *err)
{
    char *path = pm_path_join(home->absolute, name);
    int rc = !path                                 ? pm_fail_memory(err)
             : unlink(path) < 0 && errno != ENOENT ? pm_fail_system(err, path, "remove")
                                                   : sync_inside(home, ".", err);
    free(path);
    return rc;
}

static int empty_marker(const pm_home *home, pm_error *err)
{
    int fd = pm_home_open_file(home, PM_MARKER_NAME, O_WRONLY | O_TRUNC);
    int rc = fd < 0 || fsync(fd) < 0 ? pm_fail_system(err, home->path, "write " PM_MARKER_NAME) : 0;
    pm_file_close(&fd);
    return rc;
}

int pm_home_vacate(const char *path, pm_error *err)
{
    pm_home home;
    int rc = pm_home_open(&home, path, PM_ACCESS_CREATE, err);
    rc = rc < 0 ? rc : remove_inside(&home, PM_LOG_NOTE_NAME, err);
    rc = rc < 0 ? rc : empty_marker(&home, err);
    rc = rc < 0 ? rc : remove_flat_folder(home.database, err);
    rc = rc < 0 ? rc : remove_flat_folder(home.scratch, err);
    rc = rc < 0 ? rc : remove_inside(&home, LOCK_NAME, err);
    rc = rc < 0 ? rc : remove_inside(&home, PM_MARKER_NAME, err);
    pm_home_close(&home);
    return rc;
}

void pm_home_close(pm_home *home)
{
    pm_file_close(&home->marker);
    pm_file_close(&home->writer_lock);
    free(home->path);
    free(home->absolute);
    free(home->database);
    free(home->scratch);
}

static void wait_for_lock(int fd, bool alone)
{
    while (flock(fd, alone ? LOCK_EX : LOCK_SH) < 0 && errno == EINTR)
        continue;
}

/* Readers that overlap would keep a writer out for ever. So whoever waits at the gate holds a
 * turnstile meanwhile, and a writer holds it alone. Without one the gate is as safe, if less fair.
 */
void pm_home_enter_gate(const pm_home *home, bool alone)
{
    int turnstile = pm_home_open_file(home, PM_DATABASE_NAME, O_RDONLY | O_DIRECTORY);
    wait_for_lock(turnstile, alone);
    wait_for_lock(home->marker, alone);
    flock(turnstile, LOCK_UN);
    pm_file_close(&turnstile);
}

void pm_home_leave_gate(const pm_home *home)
{
    flock(home->marker, LOCK_UN);
}
