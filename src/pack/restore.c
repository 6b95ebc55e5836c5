#include "pack/restore.h"

#include "archive/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void leave_folder(pm_restorer *r)
{
    if (r->is_inside)
        pm_file_close(&r->folder);
    r->is_inside = false;
}

void pm_restorer_free(pm_restorer *restorer)
{
    leave_folder(restorer);
    PM_FREE_BUFFERS(&restorer->folder_name, &restorer->part);
}

static int fail_to_create(const pm_restorer *r, pm_error *why)
{
    if (r->part.failed)
        return pm_fail_memory(why);
    if (errno == EEXIST)
        return pm_fail(why, PM_EINVAL, "exists already; --force replaces it");
    if (errno == ENOTDIR || errno == ELOOP)
        return pm_fail(why, PM_EINVAL, "a link or a file stands where it needs a folder");
    bool is_its_own = errno == EISDIR || errno == EACCES || errno == EPERM ||
                      errno == ENAMETOOLONG || errno == EINVAL || errno == EILSEQ;
    int rc = pm_fail_system(why, NULL, "create");
    return is_its_own ? why->code = PM_EINVAL : rc;
}

static const char *as_string(pm_restorer *r, pm_slice part)
{
    pm_buffer_assign(&r->part, part);
    return pm_buffer_string(&r->part);
}

static int open_subfolder(int parent, const char *name)
{
    int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int fd = openat(parent, name, flags);
    if (fd < 0 && errno == ENOENT && (mkdirat(parent, name, 0777) == 0 || errno == EEXIST))
        fd = openat(parent, name, flags);
    return fd;
}

static int enter_folder(pm_restorer *r, pm_slice name, pm_error *why)
{
    if (r->is_inside && pm_slice_equal(name, pm_buffer_slice(&r->folder_name)))
        return 0;
    leave_folder(r);
    pm_buffer_assign(&r->folder_name, name);
    if (r->folder_name.failed)
        return pm_fail_memory(why);
    int folder = open_subfolder(r->root, ".");
    int rc = folder < 0 ? fail_to_create(r, why) : 0;
    while (rc == 0 && name.size > 0) {
        int inner = open_subfolder(folder, as_string(r, pm_take_until(&name, '/')));
        rc = inner < 0 ? fail_to_create(r, why) : 0;
        close(folder);
        folder = inner;
    }
    r->folder = folder;
    r->is_inside = rc == 0;
    return rc;
}

/* What exists is removed and not written to, since it may be a link, hard or symbolic. */
static int create_file(const pm_restorer *r, const char *name)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = openat(r->folder, name, flags, 0666);
    if (fd < 0 && errno == EEXIST && r->may_replace && unlinkat(r->folder, name, 0) == 0)
        fd = openat(r->folder, name, flags, 0666);
    return fd;
}

int pm_restore(pm_restorer *restorer, pm_slice name, pm_slice content, pm_error *why)
{
    const uint8_t *slash = memrchr(name.data, '/', name.size);
    size_t folder_size = slash ? (size_t)(slash + 1 - name.data) : 0;
    int rc = enter_folder(restorer, pm_slice_at(name.data, folder_size), why);
    if (rc < 0)
        return rc;
    const char *own_name = as_string(restorer, pm_slice_from(name, folder_size));
    int fd = create_file(restorer, own_name);
    if (fd < 0)
        return fail_to_create(restorer, why);
    rc = pm_file_write(fd, content, NULL, why);
    if (close(fd) < 0 && rc == 0)
        rc = pm_fail_system(why, NULL, "write");
    if (rc < 0)
        unlinkat(restorer->folder, own_name, 0);
    return rc;
}
