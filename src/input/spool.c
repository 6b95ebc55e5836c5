#include "input/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#define MOST_IN_MEMORY (4 * PM_MIB)

static int grow_file(pm_spool *spool, int fd, size_t capacity, pm_error *err)
{
    pm_buffer *bytes = &spool->bytes;
    /* Writing to a mapped hole on a full disk would raise SIGBUS. */
    errno = posix_fallocate(fd, 0, (off_t)(capacity + PM_PADDING));
    void *pages = MAP_FAILED;
    if (errno == 0 && spool->in_file)
        pages = mremap(bytes->data, bytes->capacity + PM_PADDING, capacity + PM_PADDING,
                       MREMAP_MAYMOVE);
    else if (errno == 0)
        pages = mmap(NULL, capacity + PM_PADDING, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (pages == MAP_FAILED)
        return pm_fail_system(err, spool->folder, "write a temporary file");
    size_t size = bytes->size;
    if (!spool->in_file) {
        memcpy(pages, pm_buffer_slice(bytes).data, size);
        pm_buffer_free(bytes);
    }
    *spool = (pm_spool){spool->folder, {pages, size, capacity, false}, true, fd};
    return 0;
}

int pm_spool_reserve(pm_spool *spool, size_t extra, pm_error *err)
{
    pm_buffer *bytes = &spool->bytes;
    size_t needed = bytes->size + extra;
    if (needed < bytes->capacity)
        return 0;
    if (needed <= MOST_IN_MEMORY)
        return pm_buffer_reserve(bytes, extra) ? 0 : pm_fail_memory(err);
    int fd = spool->in_file ? spool->fd : -1;
    int rc = spool->in_file ? 0 : pm_file_temporary(&fd, spool->folder, err);
    if (rc == 0)
        rc = grow_file(spool, fd, needed + needed / 8, err);
    if (!spool->in_file)
        pm_file_close(&fd);
    bytes->failed |= rc < 0;
    return rc;
}

int pm_spool_append(pm_spool *spool, pm_slice bytes, pm_error *err)
{
    int rc = pm_spool_reserve(spool, bytes.size, err);
    if (rc == 0)
        pm_write_bytes(&spool->bytes, bytes);
    return rc;
}

void pm_spool_clear(pm_spool *spool)
{
    if (spool->in_file)
        pm_spool_free(spool);
    spool->bytes.size = 0;
}

void pm_spool_free(pm_spool *spool)
{
    if (spool->in_file) {
        munmap(spool->bytes.data, spool->bytes.capacity + PM_PADDING);
        pm_file_close(&spool->fd);
    } else {
        pm_buffer_free(&spool->bytes);
    }
    *spool = (pm_spool){.folder = spool->folder};
}
