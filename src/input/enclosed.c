#include "input/enclosed.h"

#include "input/reading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    pm_reading *outer;
    const pm_enclosed *enclosed;
    pm_buffer id;
} relay;

static void swap_drafts(pm_reading *a, pm_reading *b)
{
    pm_draft kept = a->draft;
    a->draft = b->draft;
    b->draft = kept;
}

static pm_slice id_of_row(const pm_draft *draft, pm_slice id_field)
{
    const pm_draft_value *value =
        pm_draft_first(draft, id_field.size ? id_field : pm_slice_of("id"));
    if (!value && !id_field.size)
        value = pm_draft_first(draft, pm_slice_of("_id"));
    return value ? value->text : pm_slice_of(NULL);
}

/* The ids of a capture start with its address, and leave out the web archive: so sites cannot take
 * one another's ids, and a later crawl replaces an earlier. */
static void name_after_capture(pm_origin *origin, relay *r, pm_draft *draft)
{
    const pm_document *holder = r->outer->portion->document;
    size_t prefix = strlen(holder->name) + 1;
    bool is_document = origin->is_whole || (origin->flags & PM_RECORD_PATH_ID);
    origin->document += prefix;
    pm_slice row = origin->id.size ? origin->id : id_of_row(draft, holder->options->id_field);
    r->id.size = 0;
    if (is_document)
        pm_write_bytes(&r->id, pm_slice_from(origin->id, prefix));
    else if (row.size > 0)
        pm_buffer_printf(&r->id, "%s#%.*s", origin->document, PM_SLICE_ARGS(row));
    origin->id = pm_buffer_slice(&r->id);
    origin->is_whole = false;
    origin->is_captured = true;
    origin->flags &= ~(uint64_t)PM_RECORD_PATH_ID;
    origin->time = origin->time ? origin->time : r->enclosed->time;
    if (!origin->is_deletion && !pm_draft_first(draft, pm_slice_of("url")))
        pm_draft_add_any(draft, "url", pm_slice_of(origin->document));
    /* It would make a row whose id comes from its content a new one at every crawl. */
    if (!origin->is_deletion && origin->id.size > 0)
        pm_draft_add_any(draft, "captured", r->enclosed->date);
}

static int relay_record(pm_reading *inner, const pm_origin *given, pm_error *err)
{
    relay *r = inner->context;
    pm_origin origin = *given;
    origin.place = r->outer->units++;
    if (r->enclosed->time && !origin.is_captured)
        name_after_capture(&origin, r, &inner->draft);
    if (r->id.failed)
        return pm_fail_memory(err);
    swap_drafts(inner, r->outer);
    int rc = r->outer->take(r->outer, &origin, err);
    r->outer->has_failed |= rc < 0;
    swap_drafts(inner, r->outer);
    return rc;
}

/* Its records have left with those of its neighbours, so a refusal cannot call them back. */
static void relay_finding(pm_reading *inner, const pm_finding *given)
{
    const relay *r = inner->context;
    const pm_format *format = inner->portion->document->format;
    char where[64] = "";
    if (!given->where && format && format->unit)
        snprintf(where, sizeof where, "%s %" PRIu64, format->unit,
                 inner->units_before + given->place + 1);
    pm_finding finding = {given->kind == PM_REFUSED ? PM_REJECTED : given->kind, given->name,
                          r->outer->units, given->where ? given->where : where, given->text};
    r->outer->find(r->outer, &finding);
}

int pm_read_enclosed(pm_reading *reading, const pm_enclosed *enclosed, pm_error *err)
{
    pm_document *holder = reading->portion->document;
    if (!reading->inner && !(reading->inner = calloc(1, sizeof *reading->inner)))
        return pm_fail_memory(err);
    pm_source source = {enclosed->name.size ? PM_SOURCE_FILE : PM_SOURCE_STREAM,
                        .name = pm_name_of_member(holder, enclosed->name),
                        .stamp.size = enclosed->bytes.size};
    if (!source.name)
        return pm_fail_memory(err);
    relay r = {reading, .enclosed = enclosed};
    reading->inner->take = relay_record;
    reading->inner->find = relay_finding;
    reading->inner->context = &r;
    pm_feed feed = {&source, enclosed->options, &enclosed->bytes, .holder = holder};
    int rc = pm_read_feed(reading->inner, &feed, err);
    reading->inner->context = NULL;
    pm_buffer_free(&r.id);
    pm_source_free(&source);
    return rc;
}

void pm_report_enclosed(pm_reading *reading, pm_slice name, pm_finding_kind kind, const char *text)
{
    const pm_document *holder = reading->portion->document;
    char *full_name = pm_name_of_member(holder, name);
    reading->find(reading, &(pm_finding){kind, full_name ? full_name : holder->name, reading->units,
                                         "", text});
    free(full_name);
}

void pm_reject_at_byte(pm_reading *reading, size_t offset, const pm_error *why)
{
    char where[48];
    snprintf(where, sizeof where, "byte offset %zu", offset);
    pm_reject(reading, reading->units, where, why->message);
}
