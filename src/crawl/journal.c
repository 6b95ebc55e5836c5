#include "crawl/journal.h"

#include "base/file.h"
#include "base/hash.h"
#include "crawl/key_set.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define MAGIC pm_slice_of("Pressmark frontier 2\n")
#define HEADER_SIZE (MAGIC.size + sizeof(pm_part) + sizeof(uint64_t))

enum { IS_PAGE = 1, IS_CLOSING = 2 };

typedef struct {
    uint64_t flags, finished;
    uint64_t records_size, records_hash;
    uint64_t synced; /* this much of the archive is known to be on disk */
} step_head;

#define HEAD_NUMBERS(head)                                                                         \
    &(head).flags, &(head).finished, &(head).records_size, &(head).records_hash, &(head).synced

typedef struct {
    char *path;
    int fd;
    uint64_t size;
} growing_file;

struct pm_journal {
    growing_file archive, log;
    uint64_t pages, synced;
    pthread_mutex_t mutex;
    pm_buffer entry, framed;
    pm_error failure;
};

/* Writing */

static int cut(const growing_file *file, pm_error *err)
{
    return ftruncate(file->fd, (off_t)file->size) < 0 ? pm_fail_system(err, file->path, "write")
                                                      : 0;
}

static int write_step(pm_journal *j, step_head head, const pm_step *step, pm_error *err)
{
    head.synced = j->synced;
    j->entry.size = j->framed.size = 0;
    PM_WRITE_VARINTS(&j->entry, HEAD_NUMBERS(head));
    pm_write_bytes(&j->entry, step->links);
    pm_seal(&j->entry);
    pm_write_sized(&j->framed, pm_buffer_slice(&j->entry));
    if (j->entry.failed || j->framed.failed)
        return pm_fail_memory(err);
    int rc = pm_file_write(j->archive.fd, step->records, j->archive.path, err);
    if (rc == 0)
        rc = pm_file_write(j->log.fd, pm_buffer_slice(&j->framed), j->log.path, err);
    if (rc < 0) {
        cut(&j->archive, NULL); /* so that even a full disk leaves no torn record */
        return rc;
    }
    j->archive.size += step->records.size;
    j->log.size += j->framed.size;
    j->pages += step->is_page;
    return 0;
}

static int append(uint64_t *links_offset, pm_journal *j, const pm_step *step, uint64_t flags,
                  pm_error *err)
{
    step_head head = {flags, step->finished, step->records.size, pm_hash(step->records), 0};
    pthread_mutex_lock(&j->mutex);
    if (j->failure.code == 0)
        write_step(j, head, step, &j->failure);
    *links_offset = j->log.size - sizeof(uint64_t) - step->links.size;
    int rc = pm_error_forward(err, &j->failure);
    pthread_mutex_unlock(&j->mutex);
    return rc;
}

int pm_journal_append(uint64_t *links_offset, pm_journal *journal, const pm_step *step,
                      pm_error *err)
{
    return append(links_offset, journal, step, step->is_page ? IS_PAGE : 0, err);
}

static int append_flags(pm_journal *j, uint64_t flags, pm_error *err)
{
    pm_step nothing = {.records = pm_slice_of(NULL), .links = pm_slice_of(NULL)};
    return append(&(uint64_t){0}, j, &nothing, flags, err);
}

static uint64_t read_locked(pm_journal *j, const uint64_t *number)
{
    pthread_mutex_lock(&j->mutex);
    uint64_t value = *number;
    pthread_mutex_unlock(&j->mutex);
    return value;
}

uint64_t pm_journal_pages(pm_journal *journal)
{
    return read_locked(journal, &journal->pages);
}

uint64_t pm_journal_archive_size(pm_journal *journal)
{
    return read_locked(journal, &journal->archive.size);
}

static int sync_file(const growing_file *file, pm_error *err)
{
    return fdatasync(file->fd) < 0 ? pm_fail_system(err, file->path, "sync") : 0;
}

int pm_journal_sync(pm_journal *journal, pm_error *err)
{
    uint64_t size = pm_journal_archive_size(journal);
    int rc = sync_file(&journal->archive, err);
    if (rc < 0)
        return rc;
    pthread_mutex_lock(&journal->mutex);
    journal->synced = PM_MAX(journal->synced, size);
    pthread_mutex_unlock(&journal->mutex);
    return sync_file(&journal->log, err);
}

static void free_journal(pm_journal *j)
{
    pm_file_close(&j->archive.fd);
    pm_file_close(&j->log.fd);
    free(j->archive.path);
    free(j->log.path);
    PM_FREE_BUFFERS(&j->entry, &j->framed);
    pthread_mutex_destroy(&j->mutex);
    free(j);
}

int pm_journal_close(pm_journal *journal, pm_error *err)
{
    if (!journal)
        return 0;
    int rc = pm_journal_sync(journal, err);
    if (rc == 0)
        rc = append_flags(journal, IS_CLOSING, err);
    if (rc == 0)
        rc = sync_file(&journal->log, err);
    free_journal(journal);
    return rc;
}

/* Reading */

int pm_journal_read(pm_link *link, pm_buffer *bytes, const pm_journal *journal, pm_place place,
                    pm_error *err)
{
    bytes->size = 0;
    void *room = pm_buffer_extend(bytes, place.size);
    if (!room)
        return pm_fail_memory(err);
    ssize_t got = pread(journal->log.fd, room, place.size, (off_t)place.offset);
    if (got < 0)
        return pm_fail_system(err, journal->log.path, "read");
    pm_reader in = pm_reader_of(pm_slice_at(room, (size_t)got));
    *link = pm_read_link(&in);
    if (in.failed || !pm_slice_starts(link->url, pm_slice_of("http")))
        return pm_fail(err, PM_ECORRUPT, "%s: changed by another program", journal->log.path);
    return 0;
}

/* Leaves *log as it was unless a whole step follows. */
static bool read_step(step_head *head, pm_reader *links, pm_reader *log)
{
    pm_reader rest = *log;
    step_head read;
    *links = pm_unseal(pm_read_sized(&rest));
    PM_READ_VARINTS(links, HEAD_NUMBERS(read));
    if (links->failed)
        return false;
    *head = read;
    *log = rest;
    return true;
}

static int check_header(pm_slice log, const char *path, pm_error *err)
{
    if (log.size < HEADER_SIZE || !pm_slice_starts(log, MAGIC) ||
        pm_unseal(pm_slice_at(log.data, HEADER_SIZE)).failed)
        return pm_fail(err, PM_EINVAL, "%s: not a frontier of this release" PM_START_AGAIN, path);
    return 0;
}

static bool holds_records(pm_slice archive, uint64_t offset, const step_head *head)
{
    return offset + head->records_size <= archive.size &&
           pm_hash(pm_slice_at(archive.data + offset, head->records_size)) == head->records_hash;
}

/* Whether the bytes after the last whole step are more than a crash leaves. They are if the log
 * ends with a closing step all the same, and to cut the archive there would then lose pages. */
static bool is_damaged(pm_slice rest)
{
    for (size_t size = PM_MIN(rest.size, sizeof(step_head)); size > 0; size--) {
        pm_reader end = pm_reader_of(pm_slice_from(rest, rest.size - size));
        pm_reader links;
        step_head head;
        if (read_step(&head, &links, &end) && head.flags & IS_CLOSING)
            return true;
    }
    return false;
}

/* Sets the sizes to the end of the last step that both files have. Of what was synced, only the
 * first records are compared, which tells that this is the right archive. */
static int find_whole_steps(pm_journal *j, pm_key_set *finished, pm_slice log, pm_slice archive,
                            pm_error *err)
{
    pm_reader steps = pm_reader_of(pm_slice_from(log, HEADER_SIZE));
    pm_reader links;
    step_head head = {0};
    pm_reader in = steps;
    while (read_step(&head, &links, &in))
        j->synced = head.synced;
    if (is_damaged(pm_reader_rest(&in)))
        return pm_fail(err, PM_EINVAL, "%s: damaged at byte %zu" PM_START_AGAIN, j->log.path,
                       (size_t)(in.at - log.data));
    bool was_closed = head.flags & IS_CLOSING && !pm_reader_more(&in);
    bool fits = was_closed ? archive.size == j->synced : archive.size >= j->synced;
    for (j->log.size = HEADER_SIZE; fits && read_step(&head, &links, &steps);) {
        uint64_t end = j->archive.size + head.records_size;
        if ((j->archive.size == 0 || end > j->synced) &&
            !holds_records(archive, j->archive.size, &head)) {
            fits = end > j->synced;
            break;
        }
        if (head.finished && pm_key_set_add(finished, head.finished, err) < 0)
            return PM_ENOMEM;
        j->pages += head.flags & IS_PAGE;
        j->archive.size = end;
        j->log.size = (uint64_t)(steps.at - log.data);
    }
    if (!fits)
        return pm_fail(err, PM_EINVAL, "%s: it has changed since it was crawled" PM_START_AGAIN,
                       j->archive.path);
    return 0;
}

static int replay_links(const pm_key_set *finished, pm_slice log, pm_replay_fn replay,
                        void *context, pm_error *err)
{
    pm_reader steps = pm_reader_of(pm_slice_from(log, HEADER_SIZE));
    pm_reader links;
    int rc = 0;
    for (step_head head; rc == 0 && read_step(&head, &links, &steps);) {
        for (uint64_t at = (uint64_t)(links.at - log.data); rc == 0 && pm_reader_more(&links);) {
            pm_place place;
            pm_link link = pm_read_placed_link(&place, &links, &at);
            rc = replay(context, &link, place, pm_key_set_has(finished, link.key), err);
        }
    }
    return rc;
}

static int resume(pm_journal *j, pm_replay_fn replay, void *context, pm_error *err)
{
    pm_slice log = {0};
    pm_slice archive = {0};
    pm_key_set finished = {0};
    int rc = pm_map_open(&archive, j->archive.fd, j->archive.size, j->archive.path, err);
    if (rc == 0)
        rc = pm_map_open(&log, j->log.fd, j->log.size, j->log.path, err);
    if (rc == 0)
        rc = check_header(log, j->log.path, err);
    j->archive.size = 0;
    if (rc == 0)
        rc = find_whole_steps(j, &finished, log, archive, err);
    if (rc == 0)
        rc = replay_links(&finished, pm_slice_at(log.data, j->log.size), replay, context, err);
    pm_buffer_free(&finished.slots);
    pm_map_close(&log);
    pm_map_close(&archive);
    if (rc == 0 && (rc = cut(&j->log, err)) == 0)
        rc = cut(&j->archive, err);
    /* The log must no longer end as closed when the archive next grows. */
    if (rc == 0 && (rc = append_flags(j, 0, err)) == 0)
        rc = sync_file(&j->log, err);
    return rc;
}

/* Opening */

static int start_afresh(pm_journal *j, pm_part part, pm_error *err)
{
    pm_buffer_assign(&j->entry, MAGIC);
    pm_buffer_append(&j->entry, &part, sizeof part);
    pm_seal(&j->entry);
    j->archive.size = j->log.size = 0;
    int rc = j->entry.failed ? pm_fail_memory(err) : cut(&j->archive, err);
    if (rc == 0 && (rc = cut(&j->log, err)) == 0)
        rc = pm_file_write(j->log.fd, pm_buffer_slice(&j->entry), j->log.path, err);
    j->log.size = HEADER_SIZE;
    return rc;
}

static int open_file(growing_file *file, pm_error *err)
{
    struct stat status;
    file->fd = open(file->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file->fd < 0)
        return pm_fail_system(err, file->path, "open");
    if (flock(file->fd, LOCK_EX | LOCK_NB) < 0)
        return pm_fail(err, PM_EBUSY, "%s: another crawl is writing it", file->path);
    if (fstat(file->fd, &status) < 0 || !S_ISREG(status.st_mode))
        return pm_fail(err, PM_EINVAL, "%s: not a regular file", file->path);
    file->size = (uint64_t)status.st_size;
    return 0;
}

/* In new memory, or NULL. */
static char *log_path_of(const char *archive)
{
    char *path;
    return asprintf(&path, "%s.frontier", archive) < 0 ? NULL : path;
}

static int require_log(const char *archive, const char *log_path, pm_error *err)
{
    if (access(log_path, F_OK) < 0)
        return pm_fail(err, PM_EINVAL,
                       "%s: exists, and has no frontier to resume from" PM_START_AGAIN, archive);
    return 0;
}

static int open_files(pm_journal *j, const char *archive, bool *afresh, pm_error *err)
{
    j->archive.path = strdup(archive);
    j->log.path = log_path_of(archive);
    if (!j->archive.path || !j->log.path)
        return pm_fail_memory(err);
    int rc = open_file(&j->archive, err);
    *afresh |= j->archive.size == 0;
    if (rc == 0 && !*afresh)
        rc = require_log(archive, j->log.path, err);
    return rc < 0 ? rc : open_file(&j->log, err);
}

int pm_journal_open(pm_journal **out, const char *archive, pm_part part, bool afresh,
                    pm_replay_fn replay, void *context, pm_error *err)
{
    pm_journal *j = *out = malloc(sizeof *j);
    if (!j)
        return pm_fail_memory(err);
    *j = (pm_journal){.archive.fd = -1, .log.fd = -1, .mutex = PTHREAD_MUTEX_INITIALIZER};
    int rc = open_files(j, archive, &afresh, err);
    if (rc == 0)
        rc = afresh ? start_afresh(j, part, err) : resume(j, replay, context, err);
    if (rc < 0) {
        free_journal(j);
        *out = NULL;
    }
    return rc;
}

/* Inspecting */

static size_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
}

static int inspect_log(pm_finding *finding, const char *path, pm_error *err)
{
    pm_slice log = {0};
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int rc = fd < 0 ? pm_fail_system(err, path, "open")
                    : pm_map_open(&log, fd, size_of(path), path, err);
    if (rc == 0 && (rc = check_header(log, path, err)) == 0) {
        memcpy(&finding->part, log.data + MAGIC.size, sizeof finding->part);
        pm_reader steps = pm_reader_of(pm_slice_from(log, HEADER_SIZE));
        pm_reader links;
        for (step_head head; !finding->has_pages && read_step(&head, &links, &steps);)
            finding->has_pages = head.flags & IS_PAGE;
    }
    pm_map_close(&log);
    pm_file_close(&fd);
    return rc;
}

int pm_journal_inspect(pm_finding *finding, const char *archive, pm_error *err)
{
    *finding = (pm_finding){.has_records = size_of(archive) > 0};
    char *path = log_path_of(archive);
    if (!path)
        return pm_fail_memory(err);
    int rc = require_log(archive, path, err);
    if (rc == 0)
        rc = inspect_log(finding, path, err);
    free(path);
    return finding->has_records ? rc : 0;
}
