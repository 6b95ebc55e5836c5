#include "input/rows.h"

#include "input/reading.h"

#define NO_TABLE "it is neither CSV nor JSON Lines; if it is, say which with --format"

enum { EDIT_LIMIT = 16384 }; /* each field of an edit costs a pass over its record */

typedef struct {
    pm_row_fn take;
    void (*note)(void *context, const char *text);
    void *context;
    pm_error failure;
} row_reader;

static int pass_row(pm_reading *reading, uint64_t place, const pm_error *outcome)
{
    row_reader *r = reading->context;
    const pm_format *format = reading->portion->document->format;
    if (r->failure.code < 0)
        return r->failure.code;
    if (!format || !(format->traits & PM_FORMAT_TABLE))
        return pm_fail(&r->failure, PM_EINVAL, NO_TABLE);
    return r->take(r->context, &reading->draft, reading->units_before + place, outcome,
                   &r->failure);
}

/* A field whose values lie apart counts again. */
static size_t count_fields(const pm_draft *row)
{
    const pm_draft_value *values = PM_ITEMS(pm_draft_value, &row->values);
    size_t count = 0;
    for (size_t i = 0; i < PM_COUNT(pm_draft_value, &row->values); i++)
        count += i == 0 || values[i].key_hash != values[i - 1].key_hash;
    return count;
}

static int take_row(pm_reading *reading, const pm_origin *origin, pm_error *err)
{
    const row_reader *r = reading->context;
    pm_error outcome = {0};
    if (count_fields(&reading->draft) > EDIT_LIMIT)
        pm_error_set(&outcome, PM_ELIMIT, "the row has more fields than the limit of %d",
                     EDIT_LIMIT);
    pass_row(reading, origin->place, &outcome);
    return pm_error_forward(err, &r->failure);
}

static void take_finding(pm_reading *reading, const pm_finding *finding)
{
    row_reader *r = reading->context;
    pm_error outcome;
    pm_error_set(&outcome, PM_EINVAL, "%s", finding->kind == PM_SKIPPED ? NO_TABLE : finding->text);
    if (finding->kind == PM_REJECTED)
        pass_row(reading, finding->place, &outcome);
    else if ((finding->kind == PM_SKIPPED || finding->kind == PM_REFUSED) && r->failure.code == 0)
        r->failure = outcome;
    else if (finding->kind == PM_NOTED && r->note)
        r->note(r->context, finding->text);
}

int pm_read_rows(const pm_feed *feed, pm_row_fn take, void (*note)(void *context, const char *text),
                 void *context, pm_error *err)
{
    pm_read_options options = *feed->options;
    options.is_verbatim = true;
    pm_feed verbatim = {feed->source, &options, .lent = feed->lent};
    row_reader r = {take, note, .context = context};
    pm_reading reading = {take_row, take_finding, .context = &r};
    int rc = pm_read_feed(&reading, &verbatim, err);
    pm_reading_free(&reading);
    return rc < 0 ? rc : pm_error_forward(err, &r.failure);
}
