/* Every word of the records' text, with its first occurrence. Lists cannot tell a word from another
 * spelling of one, so workers read the stored text, each noting the first that it meets of every
 * word; their notes are then merged. */
#include "index/term_table.h"
#include "library/library.h"
#include "team/funnel.h"

#include <stdlib.h>

typedef struct {
    pm_order order;
    uint64_t number;
    uint32_t segment, doc;
} occurrence;

typedef struct {
    pm_term_table words;
    pm_buffer firsts; /* occurrence, by word */
    pm_stored_reader reader;
    pm_buffer body, tokens, numbers;
} word_notes;

typedef struct {
    const pm_snapshot *library;
    word_notes *notes; /* by worker */
} word_survey;

PM_INLINE void note(word_notes *notes, uint32_t word, const occurrence *here)
{
    if (word == PM_COUNT(occurrence, &notes->firsts))
        pm_buffer_append(&notes->firsts, here, sizeof *here);
    else if (word < PM_COUNT(occurrence, &notes->firsts) &&
             pm_order_compare(here->order, PM_ITEMS(occurrence, &notes->firsts)[word].order) < 0)
        PM_ITEMS(occurrence, &notes->firsts)[word] = *here;
}

static void note_record(word_notes *notes, occurrence here)
{
    bool is_text = false;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&notes->body)); pm_reader_more(&in);) {
        pm_fragment fragment = pm_read_fragment(&in);
        is_text = fragment.continues ? is_text : pm_slice_equal(fragment.name, pm_slice_of("text"));
        size_t count = is_text ? pm_term_table_count_words(&notes->words, &notes->tokens,
                                                           &notes->numbers, fragment.text)
                               : 0;
        for (size_t i = 0; i < count; i++) {
            here.number++;
            note(notes, PM_ITEMS(uint32_t, &notes->numbers)[i], &here);
        }
    }
}

static bool has_failed(const word_notes *notes)
{
    return notes->words.failed || notes->firsts.failed || notes->body.failed;
}

static int note_segment(void *context, unsigned worker, size_t index, pm_error *err)
{
    const word_survey *survey = context;
    word_notes *notes = &survey->notes[worker];
    const pm_segment *segment = pm_snapshot_segment(survey->library, index);
    pm_row_reader rows;
    pm_row_reader_open(&rows, &segment->rows);
    for (uint32_t doc = 0; doc < segment->doc_count && !has_failed(notes); doc++) {
        if (!pm_segment_is_live(segment, doc))
            continue;
        pm_row row = pm_row_read(&rows, doc);
        pm_segment_read_body(&notes->body, segment, &notes->reader, row.body);
        note_record(notes, (occurrence){row.head.order, 0, (uint32_t)index, doc});
    }
    return has_failed(notes) ? pm_fail_memory(err) : pm_snapshot_status(survey->library, err);
}

static void merge_notes(word_notes *into, const word_notes *from)
{
    for (uint32_t word = 0; word < PM_COUNT(occurrence, &from->firsts); word++)
        note(into, pm_term_table_intern(&into->words, pm_term_text(&from->words, word)),
             PM_ITEMS(occurrence, &from->firsts) + word);
}

typedef struct {
    pm_occurrence_fn take;
    void *context;
    char last[PM_TERM_LIMIT + 1];
} word_reporter;

/* A key is a word, a NUL and an order, so a word's first occurrence on any rank comes first. */
static int report_word(void *context, pm_slice key, pm_slice place, pm_error *err)
{
    word_reporter *r = context;
    if (strcmp(r->last, (const char *)key.data) == 0)
        return 0;
    pm_copy_string(&(char *){r->last}, pm_slice_of((const char *)key.data));
    pm_reader in = pm_reader_of(place);
    uint64_t number = pm_read_varint(&in);
    return r->take(&(pm_occurrence){r->last, (const char *)in.at, number}, r->context)
               ? pm_fail(err, PM_ECANCELED, "the listing was cancelled")
               : 0;
}

static int report_words(const word_notes *notes, const pm_snapshot *library, pm_occurrence_fn take,
                        void *context, pm_error *err)
{
    size_t count = pm_term_table_size(&notes->words);
    pm_sort_item *sorted = has_failed(notes) ? NULL : malloc((2 * count + 1) * sizeof *sorted);
    if (!sorted)
        return pm_fail_memory(err);
    pm_term_table_sort(&notes->words, sorted, sorted + count);
    word_reporter reporter = {take, context, ""};
    pm_buffer key = {0};
    pm_buffer place = {0};
    pm_funnel funnel;
    int rc = pm_funnel_open(&funnel, library->cluster, report_word, &reporter, err);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        occurrence first = PM_ITEMS(occurrence, &notes->firsts)[sorted[i].value];
        pm_strings ids;
        pm_strings_open(&ids, &pm_snapshot_segment(library, first.segment)->rows.ids);
        pm_strings_seek(&ids, first.doc);
        pm_buffer_assign(&key, pm_term_text(&notes->words, sorted[i].value));
        PM_PUSH(char, &key, '\0');
        pm_write_order_key(&key, first.order);
        place.size = 0;
        pm_write_varint(&place, first.number);
        pm_write_bytes(&place, ids.text);
        PM_PUSH(char, &place, '\0');
        rc = key.failed || place.failed ? pm_fail_memory(err) : pm_snapshot_status(library, err);
        if (rc == 0)
            rc = pm_funnel_put(&funnel, pm_buffer_slice(&key), pm_buffer_slice(&place), err);
    }
    free(sorted);
    PM_FREE_BUFFERS(&key, &place);
    return pm_funnel_close(&funnel, rc, err);
}

static void free_notes(word_notes *notes)
{
    pm_term_table_free(&notes->words);
    pm_stored_reader_free(&notes->reader);
    PM_FREE_BUFFERS(&notes->firsts, &notes->body, &notes->tokens, &notes->numbers);
}

int pm_words(pm_library *lib, pm_occurrence_fn take, void *context, pm_error *err)
{
    enum { WORDS_WORTH_A_TEAM = 1 << 20 };
    pm_snapshot *library = pm_library_snapshot(lib);
    pm_crew *crew = library->live.words > WORDS_WORTH_A_TEAM ? &lib->crew : NULL;
    word_survey survey = {library, calloc(pm_crew_size(crew), sizeof *survey.notes)};
    if (!survey.notes) {
        pm_snapshot_release(library);
        return pm_cluster_conclude(lib->cluster, pm_fail_memory(err), err);
    }
    int rc = pm_crew_run_heavy(crew, pm_snapshot_size(library), note_segment, &survey, err);
    for (unsigned i = 1; i < pm_crew_size(crew); i++) {
        if (rc == 0)
            merge_notes(survey.notes, &survey.notes[i]);
        free_notes(&survey.notes[i]);
    }
    if (rc == 0)
        rc = report_words(survey.notes, library, take, context, err);
    free_notes(survey.notes);
    free(survey.notes);
    pm_snapshot_release(library);
    return pm_cluster_conclude(lib->cluster, rc, err);
}
