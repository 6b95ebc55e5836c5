#include "input/lines.h"
#include "input/tagged.h"

#include <stdio.h>

int pm_tagged_open(pm_document *document, const pm_tagged_dialect *dialect, pm_error *err)
{
    int rc = pm_open_records(document, dialect->starts_record, dialect->first_line, err);
    *(pm_tagged_file *)document->state = (pm_tagged_file){dialect, document->content.bytes};
    return rc;
}

int pm_tagged_cut(pm_portion *portion, pm_error *err)
{
    (void)err;
    const pm_tagged_file *file = portion->document->state;
    return pm_cut_at_record(portion, file->dialect->starts_record);
}

/* `wanted` may be NULL. */
static bool is_tag(pm_slice tag, const char *wanted)
{
    return wanted && *tag.data == (uint8_t)*wanted && pm_is_word(tag, wanted);
}

static void close_tag(pm_tagged_worker *w)
{
    pm_description *description = &w->record.description;
    pm_slice value = pm_slice_trim(pm_buffer_slice(&w->value));
    pm_slice name = pm_translate_name(w->dialect->fields, w->tag);
    /* A date has slashes for the parts that it lacks. */
    while ((pm_is_word(name, "date") || pm_is_word(name, "year")) &&
           pm_slice_ends(value, pm_slice_of("/")))
        value.size--;
    if (w->value.size > 0 && !w->dialect->take_special(&w->record, w->tag, value)) {
        char own[16];
        if (name.size == 0)
            name = pm_slice_at(own, (size_t)snprintf(own, sizeof own, "%s_%.*s", w->dialect->prefix,
                                                     PM_SLICE_ARGS(w->tag)));
        pm_write_bytes(&description->text, value);
        pm_close_value(description, name);
    }
    description->text.failed |= w->value.failed || w->record.reserve.failed;
    w->value.size = 0;
}

static void begin_record(pm_tagged_worker *w)
{
    w->tag = w->first_page = w->last_page = pm_slice_of(NULL);
    w->value.size = w->record.reserve.size = 0;
    w->record.is_article = false;
}

static int close_record(pm_reading *reading, pm_tagged_worker *w, pm_error *err)
{
    pm_description *description = &w->record.description;
    close_tag(w);
    if (w->dialect->finish)
        w->dialect->finish(&w->record);
    pm_write_bytes(&description->text, w->first_page);
    if (w->first_page.size > 0 && w->last_page.size > 0)
        PM_PUSH(char, &description->text, '-');
    pm_describe(description, "pages", w->last_page);
    begin_record(w);
    int rc = pm_description_give(description, &reading->draft, err);
    return pm_conclude(reading, (pm_origin){.place = w->line}, rc, err);
}

static int take_line(pm_reading *reading, pm_tagged_worker *w, pm_slice line, pm_error *err)
{
    const pm_tagged_dialect *d = w->dialect;
    pm_slice tag = d->take_tag(&line);
    if (tag.size == 0) {
        if (w->tag.size > 0) {
            PM_PUSH(char, &w->value, '\n');
            pm_write_bytes(&w->value, line);
        }
        return 0;
    }
    bool ends =
        is_tag(tag, d->last_tag) || (d->file_tags && pm_translate_name(d->file_tags, tag).size > 0);
    int rc =
        w->tag.size > 0 && (ends || is_tag(tag, d->first_tag)) ? close_record(reading, w, err) : 0;
    if (ends)
        return rc;
    /* A record that has lost its first line is one all the same. */
    w->line = w->tag.size > 0 ? w->line : reading->units;
    close_tag(w);
    w->tag = tag;
    if (is_tag(tag, d->first_page_tag) && w->first_page.size == 0)
        w->first_page = line;
    else if (is_tag(tag, d->last_page_tag) && w->last_page.size == 0)
        w->last_page = line;
    else
        pm_write_bytes(&w->value, line);
    return rc;
}

int pm_tagged_read(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    const pm_tagged_file *file = portion->document->state;
    pm_tagged_worker *w = reading->worker;
    w->dialect = file->dialect;
    pm_description_clear(&w->record.description);
    begin_record(w);
    int rc = 0;
    for (pm_slice rest = portion->bytes; rc == 0 && rest.size > 0; reading->units++)
        rc = take_line(reading, w, pm_take_line(&rest), err);
    if (rc < 0 || w->tag.size == 0)
        return rc;
    if (!w->dialect->last_tag ||
        portion->bytes.data + portion->bytes.size < file->text.data + file->text.size)
        return close_record(reading, w, err);
    pm_error_set(err, 0, "the file ends before the record's '%s'; it may be cut short",
                 w->dialect->last_line);
    pm_reject(reading, w->line, NULL, err->message);
    return 0;
}

void pm_tagged_worker_free(void *worker)
{
    pm_tagged_worker *w = worker;
    pm_description_free(&w->record.description);
    PM_FREE_BUFFERS(&w->value, &w->record.reserve);
}
