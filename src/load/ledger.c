#include "load/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLACE_SIZE = 64 };

typedef struct {
    pm_subject subject; /* owns its source */
    uint64_t number;    /* of the line or record, from 1; 0 until it is known */
    char *text;
    char where[PLACE_SIZE];
} remark;

static int in_load_order(const void *a, const void *b)
{
    const pm_subject *left = &((const remark *)a)->subject;
    const pm_subject *right = &((const remark *)b)->subject;
    int order = pm_order_compare((pm_order){left->sequence, left->place},
                                 (pm_order){right->sequence, right->place});
    return order ? order : strcmp(((const remark *)a)->text, ((const remark *)b)->text);
}

static void drop_last(pm_buffer *remarks)
{
    remarks->size -= sizeof(remark);
    remark *dropped = PM_ITEMS(remark, remarks) + PM_COUNT(remark, remarks);
    free((char *)dropped->subject.source);
    free(dropped->text);
}

/* Keeps the earliest, so that what is reported does not depend on timing. */
static void keep_first(pm_buffer *remarks, size_t kept)
{
    pm_buffer_sort(remarks, sizeof(remark), in_load_order);
    while (PM_COUNT(remark, remarks) > kept)
        drop_last(remarks);
}

static void add_remark(pm_ledger *ledger, pm_buffer *remarks, const pm_subject *subject,
                       const char *text)
{
    pthread_mutex_lock(&ledger->mutex);
    remark *added = pm_buffer_extend(remarks, sizeof *added);
    if (added) {
        *added = (remark){.subject = *subject, .text = strdup(text)};
        added->subject.source = strdup(subject->source);
        snprintf(added->where, PLACE_SIZE, "%s", subject->where ? subject->where : "");
        if (!added->text || !added->subject.source) {
            remarks->failed = true;
            drop_last(remarks);
        }
    }
    if (PM_COUNT(remark, remarks) == (size_t)2 * PM_REMARK_LIMIT)
        keep_first(remarks, PM_REMARK_LIMIT);
    pthread_mutex_unlock(&ledger->mutex);
}

void pm_ledger_reject(pm_ledger *ledger, const pm_subject *subject, const char *reason)
{
    pm_ledger_add(&ledger->counts.rejected, 1);
    add_remark(ledger, &ledger->problems, subject, reason);
}

void pm_ledger_note(pm_ledger *ledger, const pm_subject *subject, const char *text)
{
    add_remark(ledger, &ledger->notes, subject, text);
}

void pm_ledger_number_places(pm_ledger *ledger,
                             uint64_t (*number)(void *context, const pm_subject *subject),
                             void *context)
{
    for (size_t i = 0; i < PM_COUNT(remark, &ledger->problems); i++) {
        remark *problem = PM_ITEMS(remark, &ledger->problems) + i;
        if (problem->subject.unit && problem->number == 0)
            problem->number = number(context, &problem->subject);
    }
}

static const char *place_of(const remark *each, char spelt[PLACE_SIZE])
{
    if (!each->subject.unit)
        return each->where;
    snprintf(spelt, PLACE_SIZE, "%s %" PRIu64, each->subject.unit, each->number);
    return spelt;
}

static int gather_remarks(pm_ledger *ledger, pm_buffer *remarks, pm_cluster *cluster, pm_error *err)
{
    pm_buffer all = {.failed = remarks->failed};
    keep_first(remarks, PM_REMARK_LIMIT);
    for (size_t i = 0; !all.failed && i < PM_COUNT(remark, remarks); i++) {
        const remark *each = PM_ITEMS(remark, remarks) + i;
        char spelt[PLACE_SIZE];
        const char *texts[] = {each->subject.source, place_of(each, spelt), each->text};
        PM_WRITE_VARINTS(&all, &each->subject.sequence, &each->subject.place);
        for (size_t text = 0; text < PM_LENGTH(texts); text++)
            pm_write_sized(&all, pm_slice_at(texts[text], strlen(texts[text]) + 1));
    }
    keep_first(remarks, 0);
    int rc = pm_cluster_gather(&all, cluster, err);
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&all)); rc == 0 && pm_reader_more(&in);) {
        pm_subject subject = {0};
        PM_READ_VARINTS(&in, &subject.sequence, &subject.place);
        subject.source = (const char *)pm_read_sized(&in).data;
        subject.where = (const char *)pm_read_sized(&in).data;
        add_remark(ledger, remarks, &subject, (const char *)pm_read_sized(&in).data);
    }
    pm_buffer_free(&all);
    return rc;
}

int pm_ledger_gather(pm_ledger *ledger, pm_cluster *cluster, pm_error *err)
{
    enum { COUNTS = offsetof(pm_load_report, seconds) / sizeof(uint64_t) };
    uint64_t counts[COUNTS];
    memcpy(counts, &ledger->counts, sizeof counts);
    int rc = pm_cluster_sum(counts, COUNTS, cluster, err);
    memcpy(&ledger->counts, counts, sizeof counts);
    if (rc == 0)
        rc = gather_remarks(ledger, &ledger->problems, cluster, err);
    return rc < 0 ? rc : gather_remarks(ledger, &ledger->notes, cluster, err);
}

static size_t published_size(pm_buffer *remarks)
{
    keep_first(remarks, PM_REMARK_LIMIT);
    size_t size = 0;
    for (size_t i = 0; i < PM_COUNT(remark, remarks); i++) {
        const remark *each = PM_ITEMS(remark, remarks) + i;
        size +=
            sizeof(pm_remark) + strlen(each->subject.source) + strlen(each->text) + 2 + PLACE_SIZE;
    }
    return size;
}

static void publish(pm_remark *out, char **strings, const pm_buffer *remarks)
{
    for (size_t i = 0; i < PM_COUNT(remark, remarks); i++) {
        const remark *each = PM_ITEMS(remark, remarks) + i;
        char spelt[PLACE_SIZE];
        out[i].source = pm_copy_string(strings, pm_slice_of(each->subject.source));
        out[i].place = pm_copy_string(strings, pm_slice_of(place_of(each, spelt)));
        out[i].reason = pm_copy_string(strings, pm_slice_of(each->text));
    }
}

pm_load_report *pm_ledger_report(pm_ledger *ledger)
{
    if (ledger->problems.failed || ledger->notes.failed)
        return NULL;
    pm_load_report *report =
        malloc(sizeof *report + published_size(&ledger->problems) + published_size(&ledger->notes));
    if (!report)
        return NULL;
    *report = ledger->counts;
    report->problem_count = PM_COUNT(remark, &ledger->problems);
    report->note_count = PM_COUNT(remark, &ledger->notes);
    pm_remark *problems = (pm_remark *)(report + 1);
    pm_remark *notes = problems + report->problem_count;
    char *strings = (char *)(notes + report->note_count);
    publish(problems, &strings, &ledger->problems);
    publish(notes, &strings, &ledger->notes);
    report->problems = problems;
    report->notes = notes;
    return report;
}

void pm_ledger_free(pm_ledger *ledger)
{
    keep_first(&ledger->problems, 0);
    keep_first(&ledger->notes, 0);
    pm_buffer_free(&ledger->problems);
    pm_buffer_free(&ledger->notes);
    pthread_mutex_destroy(&ledger->mutex);
}
