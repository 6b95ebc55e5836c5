#include "input/feed.h"

#include "input/formats.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { NESTING_LIMIT = 16, COST_OF_MEMBER = 512 };

void pm_document_note(pm_document *document, const char *format, ...)
{
    pm_error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    pm_buffer_append(&document->notes, note.message, strlen(note.message) + 1);
}

static void release(pm_document *document)
{
    if (!document || atomic_fetch_sub(&document->references, 1) > 1)
        return;
    if (document->state && document->format->close)
        document->format->close(document->state);
    free(document->state);
    pm_content_close(&document->content);
    pm_buffer_free(&document->notes);
    free(document->name);
    release(document->outermost);
    free(document);
}

void pm_portion_release(pm_portion *portion)
{
    release(portion->document);
    portion->document = NULL;
}

/* Makes a new document the current one. It takes over `name`, which may be NULL. */
static pm_document *push(pm_feed *feed, char *name)
{
    pm_document *document = name ? malloc(sizeof *document) : NULL;
    if (!document) {
        free(name);
        return NULL;
    }
    pm_document *outer = feed->current ? feed->current : feed->holder;
    const char *own = outer && name[strlen(outer->name)] ? name + strlen(outer->name) + 1 : name;
    const char *slash = strrchr(own, '/');
    *document = (pm_document){.options = feed->options,
                              .name = name,
                              .file_name = pm_slice_of(slash ? slash + 1 : own),
                              .content = pm_content_lent(pm_slice_of(NULL), feed->options->scratch),
                              .container = feed->current,
                              .depth = outer ? outer->depth + 1 : 0,
                              .first_number = feed->portions,
                              .references = 1};
    document->expansion = outer ? outer->expansion : &document->own_expansion;
    if (outer) {
        document->outermost = outer->outermost ? outer->outermost : outer;
        atomic_fetch_add(&document->outermost->references, 1);
    }
    return feed->current = document;
}

static void pop(pm_feed *feed)
{
    pm_document *left = feed->current;
    feed->current = left->container;
    feed->has_ended = !feed->current;
    release(left);
}

void pm_feed_close(pm_feed *feed)
{
    while (feed->current)
        pop(feed);
}

/* Its first bytes have been read. */
static int prepare(pm_document *document, pm_error *err)
{
    pm_content *content = &document->content;
    if (document->depth > NESTING_LIMIT)
        return pm_fail(err, PM_ELIMIT, "it lies in more archives than the limit of %d",
                       NESTING_LIMIT);
    pm_content_declare(content, document->options->encoding);
    int rc = pm_choose_format(document, err);
    const pm_format *format = document->format;
    if (rc < 0 || !format) {
        document->skipped = "not text";
        return rc;
    }
    if (!(format->traits & PM_FORMAT_STREAMS))
        rc = pm_content_read_all(content,
                                 format->unit || format->enter ? SIZE_MAX : PM_RECORD_LIMIT, err);
    if (rc == 0 && !format->unit && !format->enter && content->bytes.size > PM_RECORD_LIMIT)
        return pm_fail(err, PM_ELIMIT, "it is larger than the limit of 1 GiB for one record");
    pm_expansion *own = &document->own_expansion;
    own->size = PM_MAX(own->size, content->bytes.size);
    if (rc == 0 && !(format->traits & PM_FORMAT_RAW))
        rc = pm_content_decode(content, err);
    if (rc == 0 && format->state_size && !(document->state = calloc(1, format->state_size)))
        rc = pm_fail_memory(err);
    return rc == 0 && format->open ? format->open(document, err) : rc;
}

static int open_root(pm_feed *feed, pm_error *err)
{
    pm_document *root = feed->root = push(feed, strdup(feed->source->name));
    if (!root)
        return pm_fail_memory(err);
    root->is_piped = feed->source->kind == PM_SOURCE_STREAM;
    int rc = 0;
    if (feed->lent)
        root->content.bytes = *feed->lent;
    else
        rc = pm_content_open(&root->content, feed->source, feed->options->may_map, err);
    root->own_expansion.size = feed->source->stamp.size;
    return rc < 0 ? rc : prepare(root, err);
}

char *pm_name_of_member(const pm_document *container, pm_slice member)
{
    pm_buffer name = {0};
    pm_buffer_printf(&name, "%s%s", container->name, member.size ? "!" : "");
    pm_charset_escape(&name, member);
    const char *text = pm_buffer_string(&name);
    char *copy = name.failed ? NULL : strdup(text);
    pm_buffer_free(&name);
    return copy;
}

/* What a compressed file holds goes by the file's name, less the extension that says so. */
static void name_after(pm_document *member, const pm_document *container)
{
    pm_slice name = container->file_name;
    member->is_piped = container->is_piped;
    member->file_name.data = (uint8_t *)member->name + (name.data - (uint8_t *)container->name);
    member->file_name.size = name.size;
    if (pm_has_extension(container, container->format->extensions))
        member->file_name.size =
            (size_t)((uint8_t *)memrchr(name.data, '.', name.size) - name.data);
}

/* What comes out at every level counts against the outermost file, which a failure thus refuses. */
static int note_expansion(pm_document *container, size_t size, pm_error *err)
{
    pm_expansion *own = &container->own_expansion;
    if (container->content.passed > own->size)
        own->size = container->content.passed;
    return pm_expansion_add(container->expansion, size, err);
}

static int pull_member(pm_buffer *into, void *context, size_t size, pm_error *err)
{
    pm_document *container = context;
    size_t before = into->size;
    int rc = container->format->pull(into, container, size, err);
    return rc < 0 ? rc : note_expansion(container, into->size - before, err);
}

/* Returns 1 if there is a new current document, 0 at the container's end, or an error. */
static int open_member(pm_feed *feed, pm_error *err)
{
    pm_document *container = feed->current;
    pm_entry entry = {0};
    int rc = note_expansion(container, COST_OF_MEMBER, err);
    if (rc == 0)
        rc = container->format->enter(&entry, container, err);
    if (rc <= 0)
        return rc;
    container->portions++;
    pm_document *member = push(feed, pm_name_of_member(container, entry.name));
    if (!member)
        return pm_fail_memory(err);
    if (entry.name.size == 0)
        name_after(member, container);
    if ((member->skipped = entry.skipped))
        return 1;
    rc = pm_content_open_stream(&member->content, pull_member, container, entry.size, err);
    return rc < 0 || (rc = prepare(member, err)) < 0 ? rc : 1;
}

/* Returns 1 with the current document's next portion, 0 at its end, or an error. */
static int cut(pm_portion *portion, pm_feed *feed, pm_error *err)
{
    int rc = 1;
    while (rc > 0 && feed->current->format && feed->current->format->enter)
        rc = open_member(feed, err);
    pm_document *document = portion->document = feed->current;
    portion->index = document->portions;
    if (rc <= 0)
        return rc;
    if (document->format && document->format->cut)
        return document->format->cut(portion, err);
    portion->bytes = document->content.bytes;
    return document->format && portion->index == 0;
}

static uint64_t weigh(pm_feed *feed, const pm_portion *portion)
{
    const pm_format *format = feed->root->format;
    if (!format || !format->enter)
        return format && !format->cut && !feed->root->is_piped ? feed->source->stamp.size
                                                               : portion->bytes.size;
    uint64_t before = feed->weighed;
    feed->weighed = PM_MAX(before, feed->root->content.passed);
    return feed->weighed - before;
}

int pm_feed_next(pm_portion *portion, pm_feed *feed, pm_spool *carried, pm_error *err)
{
    pm_error *failure = &portion->failure;
    portion->carried = carried;
    pm_spool_clear(carried);
    while (!feed->has_ended) {
        portion->bytes = pm_slice_of(NULL);
        int rc = feed->current ? 0 : open_root(feed, failure);
        if (rc == 0)
            rc = cut(portion, feed, failure);
        if (rc < 0 && !pm_is_fault_of_source(rc))
            return pm_error_forward(err, failure);
        pm_document *document = feed->current;
        if (pm_content_check(&feed->root->content, failure) < 0)
            rc = PM_EINVAL;
        if (rc == 0 && document->portions > 0) {
            pop(feed);
            continue;
        }
        failure->code = PM_MIN(rc, 0);
        portion->document = document;
        portion->index = document->portions++;
        portion->number = feed->portions++;
        portion->weight = weigh(feed, portion);
        portion->is_empty = rc <= 0;
        atomic_fetch_add(&document->references, 1);
        if (rc <= 0 || !document->format->cut)
            pop(feed);
        return 1;
    }
    return 0;
}
