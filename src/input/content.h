/* The bytes of a document.
 *
 * A small file is read whole. A large one is mapped if the caller allows it, and otherwise arrives
 * in buffers, as a pipe or a member of an archive does. Messages leave out the name, and a source
 * that cannot be read gives PM_EINVAL.
 */
#ifndef PM_INPUT_CONTENT_H
#define PM_INPUT_CONTENT_H

#include "input/spool.h"
#include "input/walk.h"
#include "input/watch.h"
#include "text/charset.h"

#define PM_SHARD_SIZE PM_MIB

/* Appends `size` bytes, for which there is room; or fewer at the end. */
typedef int (*pm_pull_fn)(pm_buffer *into, void *context, size_t size, pm_error *err);

typedef struct {
    pm_slice bytes; /* padded: all that has been read and not yet taken */
    bool has_more;
    int fd;
    pm_pull_fn pull; /* in place of `fd` */
    void *pull_context;
    pm_spool spool;
    pm_slice map;
    pm_watch *watch;
    bool has_shrunk;      /* while it was mapped, as it no longer is */
    uint64_t passed;      /* the bytes that pm_content_next() has given */
    const char *encoding; /* if the source or the caller has declared one */
    char guessed_encoding[PM_CHARSET_NAME_SIZE];
} pm_content;

/* Padded bytes that outlast the content. */
pm_content pm_content_lent(pm_slice bytes, const char *scratch);

/* These read at least the first PM_SHARD_SIZE bytes into an empty content; `size` is a guess, or 0.
 * Call pm_content_close() whatever the result. */
int pm_content_open(pm_content *content, const pm_source *source, bool may_map, pm_error *err);
int pm_content_open_stream(pm_content *content, pm_pull_fn pull, void *context, size_t size,
                           pm_error *err);
void pm_content_close(pm_content *content);

/* Fails if the file has shrunk under its mapping, so that what was read from it is not sound. */
int pm_content_check(const pm_content *content, pm_error *err);

/* Makes a spool, which it takes over, all of its bytes. */
void pm_content_replace(pm_content *content, pm_spool bytes);

/* Makes `bytes` the whole source, or stops once it is longer than `limit`. */
int pm_content_read_all(pm_content *content, size_t limit, pm_error *err);

/* Takes the next bytes, which last until the next call; none at the end. */
int pm_content_next(pm_slice *bytes, pm_content *content, pm_error *err);

/* Settles `encoding`: that of a byte-order mark, or else this one, which may be NULL, or else
 * the UTF-16 of markup without a mark. */
void pm_content_declare(pm_content *content, const char *encoding);

/* Converts from the declared encoding, if there is one, and drops a byte-order mark. */
int pm_content_decode(pm_content *content, pm_error *err);

/* After that, makes `bytes` the whole source as valid UTF-8, guessing its encoding if need be. */
int pm_content_whole_text(pm_content *content, pm_error *err);

/* Takes whole lines, up to the first line end after `size` bytes; none at the end. They are padded,
 * and lie in the content or, if they came from a stream, in `own`, which is empty. */
int pm_content_take_lines(pm_slice *lines, pm_content *content, size_t size, pm_spool *own,
                          pm_error *err);

/* Takes bytes off a content that is all there. */
static inline pm_slice pm_content_take(pm_content *content, size_t size)
{
    pm_slice taken = pm_slice_at(content->bytes.data, size);
    content->bytes = pm_slice_from(content->bytes, size);
    return taken;
}

#endif
