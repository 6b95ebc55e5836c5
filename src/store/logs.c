#include "store/logs.h"

#include "base/file.h"
#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MANIFEST_PREFIX "MANIFEST-"
#define WRITES_SUFFIX ".log"
#define CURRENT_NAME PM_DATABASE_NAME "/CURRENT"

typedef struct {
    pm_log_marks marks;
    uint64_t hash;
} stored_note;

typedef struct {
    char text[48];
} log_name;

static log_name name_log(const char *prefix, uint64_t number, const char *suffix)
{
    log_name name;
    snprintf(name.text, sizeof name.text, PM_DATABASE_NAME "/%s%06" PRIu64 "%s", prefix, number,
             suffix);
    return name;
}

static log_name name_manifest(uint64_t number)
{
    return name_log(MANIFEST_PREFIX, number, "");
}

static log_name name_writes(uint64_t number)
{
    return name_log("", number, WRITES_SUFFIX);
}

/* Returns how many bytes were read, or -1 with errno. */
static ssize_t read_start(void *into, size_t size, const pm_home *home, const char *name)
{
    int fd = pm_home_open_file(home, name, O_RDONLY);
    ssize_t got = fd < 0 ? -1 : pread(fd, into, size, 0);
    pm_file_close(&fd);
    return got;
}

/* The number of the MANIFEST that is in use, or 0. */
static uint64_t current_manifest(const pm_home *home)
{
    char text[48] = "";
    return read_start(text, sizeof text - 1, home, CURRENT_NAME) > 0
               ? strtoull(text + strlen(MANIFEST_PREFIX), NULL, 10)
               : 0;
}

/* The number of the newest log of writes, or 0. */
static uint64_t current_writes(const pm_home *home)
{
    uint64_t newest = 0;
    DIR *folder = opendir(home->database);
    if (!folder)
        return 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *suffix;
        uint64_t number = strtoull(entry->d_name, &suffix, 10);
        if (strcmp(suffix, WRITES_SUFFIX) == 0)
            newest = PM_MAX(newest, number);
    }
    closedir(folder);
    return newest;
}

/* Moves a mark on to `end`, or to the end of its log. Returns false, with errno, if it cannot. */
static bool advance(pm_log_mark *mark, const pm_home *home, log_name name, uint64_t end)
{
    int fd = pm_home_open_file(home, name.text, O_RDONLY);
    ssize_t got = fd < 0 ? -1 : 1;
    while (got > 0 && mark->size < end) {
        char bytes[16 * PM_KIB];
        got = pread(fd, bytes, PM_MIN(sizeof bytes, end - mark->size), (off_t)mark->size);
        size_t size = (size_t)PM_MAX(got, 0);
        mark->crc = libdeflate_crc32((uint32_t)mark->crc, bytes, size);
        mark->size += size;
    }
    pm_file_close(&fd);
    return got >= 0;
}

static void follow(pm_log_mark *mark, uint64_t number)
{
    if (mark->number != number)
        *mark = (pm_log_mark){.number = number};
}

static uint64_t hash_marks(const pm_log_marks *marks)
{
    return pm_hash(pm_slice_at(marks, sizeof *marks));
}

void pm_logs_note(pm_log_marks *marks, const pm_home *home, bool writes_are_durable)
{
    if (home->unfinished)
        return;
    follow(&marks->manifest, current_manifest(home));
    follow(&marks->writes, current_writes(home));
    if (!advance(&marks->manifest, home, name_manifest(marks->manifest.number), UINT64_MAX))
        return;
    if (writes_are_durable)
        advance(&marks->writes, home, name_writes(marks->writes.number), UINT64_MAX);
    stored_note note = {*marks, hash_marks(marks)};
    int fd = pm_home_open_file(home, PM_LOG_NOTE_NAME, O_WRONLY | O_CREAT | O_NOFOLLOW);
    if (fd >= 0)
        pm_file_write(fd, pm_slice_at(&note, sizeof note), home->path, NULL);
    pm_file_close(&fd);
}

pm_log_mark pm_logs_end_of_manifest(const pm_home *home)
{
    uint64_t number = current_manifest(home);
    int fd = pm_home_open_file(home, name_manifest(number).text, O_RDONLY);
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    pm_file_close(&fd);
    return size < 0 ? (pm_log_mark){0} : (pm_log_mark){number, .size = (uint64_t)size};
}

void pm_logs_cut_manifest(const pm_home *home, pm_log_mark end)
{
    int fd = end.number ? pm_home_open_file(home, name_manifest(end.number).text, O_WRONLY) : -1;
    if (fd >= 0 && ftruncate(fd, (off_t)end.size) == 0)
        fdatasync(fd);
    pm_file_close(&fd);
}

/* Returns 1 if the log starts as it was noted, 0 if it is gone, or an error. */
static int verify_log(const pm_log_mark *noted, const pm_home *home, log_name name, pm_error *err)
{
    pm_log_mark found = {.number = noted->number};
    if (!advance(&found, home, name, noted->size))
        return errno == ENOENT ? 0 : pm_fail_system(err, home->path, "read the library");
    if (found.size < noted->size)
        return pm_home_fail_damaged(home, name.text, "has been cut short", err);
    return found.crc == noted->crc ? 1 : pm_home_fail_damaged(home, name.text, "has changed", err);
}

/* RocksDB drops a log of writes only after it has said so in a MANIFEST. */
static bool is_latest_word(const pm_log_mark *manifest, const pm_home *home)
{
    pm_log_mark now = *manifest;
    return current_manifest(home) == manifest->number &&
           advance(&now, home, name_manifest(manifest->number), manifest->size + 1) &&
           now.size == manifest->size;
}

static bool is_missing(const pm_home *home, const char *name)
{
    return read_start(&(char){0}, 1, home, name) < 0 && errno == ENOENT;
}

int pm_logs_verify(const pm_home *home, pm_error *err)
{
    stored_note note;
    if (read_start(&note, sizeof note, home, PM_LOG_NOTE_NAME) != sizeof note ||
        note.hash != hash_marks(&note.marks))
        return 0;
    const pm_log_mark *manifest = &note.marks.manifest, *writes = &note.marks.writes;
    int rc = verify_log(manifest, home, name_manifest(manifest->number), err);
    if (rc <= 0)
        return rc;
    uint64_t current = current_manifest(home);
    if (current && current != manifest->number && is_missing(home, name_manifest(current).text))
        return pm_home_fail_damaged(home, CURRENT_NAME, "has changed", err);
    log_name name = name_writes(writes->number);
    rc = writes->size ? verify_log(writes, home, name, err) : 1;
    if (rc == 0 && is_latest_word(manifest, home))
        return pm_home_fail_damaged(home, name.text, "is missing", err);
    return PM_MIN(rc, 0);
}

int pm_logs_fail_writes(const pm_home *home, const char *finding, pm_error *err)
{
    char what[sizeof err->message / 2];
    snprintf(what, sizeof what, "cannot be replayed (%s)", finding);
    return pm_home_fail_damaged(home, name_writes(current_writes(home)).text, what, err);
}
