#include "query/feedback.h"

#include "index/term_table.h"
#include "query/rank.h"
#include "text/characters.h"
#include "text/function_words.h"
#include "text/stemmer.h"

/* A term in a tenth of the records marks none of them, unless those are only a few. */
enum { COMMON_SHARE = 10, FEW_RECORDS = 5 };

/* Only the beginning of a longer record is read. */
#define BYTES_READ PM_MIB

typedef struct {
    double weight;
    pm_slice stem;
} weighted_stem;

/* Stems, each with a sum. It starts as {0}. */
typedef struct {
    pm_interner stems;
    pm_buffer sums; /* weighted_stem, by number; in order once they are sorted */
} stem_sums;

typedef struct {
    const pm_searcher *searcher;
    pm_stemmer *stemmer;
    pm_buffer body, key, tokens, numbers;
    stem_sums of_record, of_all;
} feedback;

static void add_to(stem_sums *sums, pm_slice stem, double weight)
{
    uint32_t number = pm_intern(&sums->stems, stem);
    if (number == PM_COUNT(weighted_stem, &sums->sums))
        PM_PUSH(weighted_stem, &sums->sums, {0});
    sums->sums.failed |= number == PM_NOT_INTERNED || stem.size == 0;
    if (!sums->sums.failed)
        PM_ITEMS(weighted_stem, &sums->sums)[number].weight += weight;
}

static int heaviest_first(const void *a, const void *b)
{
    const weighted_stem *left = a;
    const weighted_stem *right = b;
    return left->weight != right->weight ? PM_COMPARE(right->weight, left->weight)
                                         : pm_slice_compare(left->stem, right->stem);
}

/* Returns how many there are. */
static size_t sort_sums(stem_sums *sums)
{
    size_t count = PM_COUNT(weighted_stem, &sums->sums);
    for (uint32_t i = 0; i < count; i++)
        PM_ITEMS(weighted_stem, &sums->sums)[i].stem = pm_interner_string(&sums->stems, i);
    pm_buffer_sort(&sums->sums, sizeof(weighted_stem), heaviest_first);
    return count;
}

static void count_words(feedback *f, pm_term_table *words, const pm_segment *segment, uint32_t doc)
{
    pm_stored_place place = pm_rows_body(&segment->rows, doc);
    place.size = PM_MIN(place.size, BYTES_READ);
    pm_snapshot_read_body(&f->body, f->searcher->snapshot, segment, place);
    unsigned traits = 0;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&f->body)); pm_reader_more(&in);) {
        pm_fragment fragment = pm_read_fragment(&in);
        if (!fragment.continues)
            traits = pm_field_traits(pm_field_key(&f->key, fragment.name));
        if (!(traits & PM_FIELD_HIDDEN))
            pm_term_table_count_words(words, &f->tokens, &f->numbers, fragment.text);
    }
}

/* Numbers and single letters say little, and a word with an apostrophe has no stem. */
static bool may_be_telling(const feedback *f, pm_slice word)
{
    return word.size > 1 && !pm_is_digit(*word.data) && !memchr(word.data, '\'', word.size) &&
           !pm_is_function_word(f->searcher->snapshot->manifest.language, word);
}

static uint64_t count_records(const pm_snapshot *library, pm_slice stem)
{
    uint64_t records = 0;
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        pm_segment *segment = pm_snapshot_segment(library, i);
        pm_term term = pm_segment_find_stem(segment, stem);
        records += pm_segment_live_count(segment, &term);
    }
    return records;
}

/* Counts the stems of a record, which only the rank that has it can read; the others pass NULL. */
static int count_stems(feedback *f, const pm_hit *hit, pm_error *err)
{
    const pm_snapshot *library = f->searcher->snapshot;
    pm_term_table words = {0};
    if (hit)
        count_words(f, &words, pm_snapshot_segment(library, hit->segment), hit->doc);
    pm_buffer counted = {.failed = words.failed};
    for (uint32_t word = 0; !words.failed && word < pm_term_table_size(&words); word++) {
        if (!may_be_telling(f, pm_term_text(&words, word)))
            continue;
        pm_write_sized(&counted, pm_stem(f->stemmer, pm_term_text(&words, word)));
        pm_write_varint(&counted, PM_ITEMS(uint32_t, &words.counts)[word]);
    }
    pm_term_table_free(&words);
    int rc = pm_cluster_share(&counted, library->cluster, err);
    pm_interner_clear(&f->of_record.stems);
    f->of_record.sums.size = 0;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(&counted)); rc == 0 && pm_reader_more(&in);) {
        pm_slice stem = pm_read_sized(&in);
        add_to(&f->of_record, stem, (double)pm_read_varint(&in));
    }
    pm_buffer_free(&counted);
    return rc == 0 && f->of_record.sums.failed ? pm_fail_memory(err) : rc;
}

/* The record's most frequent stems share its score, unless they are common in the library. */
static int share_score(feedback *f, int32_t score, pm_error *err)
{
    enum { STEMS_AT_ONCE = 64 };
    const pm_snapshot *library = f->searcher->snapshot;
    size_t count = sort_sums(&f->of_record);
    size_t wanted = f->searcher->ranking.feedback_terms;
    weighted_stem *stems = PM_ITEMS(weighted_stem, &f->of_record.sums);
    size_t kept = 0;
    double total = 0;
    int rc = 0;
    for (size_t first = 0, size; rc == 0 && first < count && kept < wanted; first += size) {
        uint64_t records[STEMS_AT_ONCE];
        size = PM_MIN(PM_MIN(count - first, wanted - kept), STEMS_AT_ONCE);
        for (size_t i = 0; i < size; i++)
            records[i] = count_records(library, stems[first + i].stem);
        rc = pm_cluster_sum(records, size, library->cluster, err);
        for (size_t i = 0; i < size; i++) {
            if (records[i] <= PM_MAX(library->whole.worded / COMMON_SHARE, FEW_RECORDS))
                total += (stems[kept++] = stems[first + i]).weight;
        }
    }
    for (size_t i = 0; i < kept; i++)
        add_to(&f->of_all, stems[i].stem, score * stems[i].weight / total);
    return rc;
}

static int add_records(feedback *f, pm_top_hits *own, pm_error *err)
{
    pm_buffer best = {0};
    int rc = pm_top_hits_share(&best, own, err);
    const pm_hit *next_own = PM_ITEMS(pm_hit, &own->hits);
    for (size_t i = 0, left = PM_COUNT(pm_hit, &own->hits); rc == 0 && i < PM_COUNT(pm_hit, &best);
         i++) {
        const pm_hit *hit = PM_ITEMS(pm_hit, &best) + i;
        if (hit->score <= 0)
            break;
        bool is_own = left > 0 && pm_order_compare(hit->order, next_own->order) == 0;
        left -= is_own;
        rc = count_stems(f, is_own ? next_own++ : NULL, err);
        rc = rc < 0 ? rc : share_score(f, hit->score, err);
    }
    pm_buffer_free(&best);
    return rc;
}

static int add_best_stems(pm_query *query, feedback *f, pm_error *err)
{
    const pm_ranking *ranking = &f->searcher->ranking;
    size_t count = sort_sums(&f->of_all);
    count = PM_MIN(count, ranking->feedback_terms);
    const weighted_stem *stems = PM_ITEMS(weighted_stem, &f->of_all.sums);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += stems[i].weight;
    double own_words = 0;
    for (uint32_t i = 0; i < pm_query_leaf_count(query); i++) {
        const pm_leaf *leaf = pm_query_leaf(query, i);
        own_words += leaf->scores && !leaf->is_function_word ? leaf->term_count : 0;
    }
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = pm_query_add_feedback(
            query, stems[i].stem,
            (float)(ranking->feedback_weight * own_words * stems[i].weight / total), err);
    return rc;
}

static int find_best_hits(pm_top_hits *top, const pm_query *query, pm_searcher *searcher,
                          pm_crew *crew, pm_error *err)
{
    pm_plan plan;
    int rc = pm_plan_make(&plan, query, searcher, true, crew, err);
    if (rc == 0)
        rc = pm_rank(top, &plan, crew, err);
    pm_plan_free(&plan);
    return rc;
}

int pm_expand(pm_query *query, pm_searcher *searcher, pm_crew *crew, pm_error *err)
{
    feedback f = {.searcher = searcher};
    pm_top_hits top = {{.limit = searcher->ranking.feedback_records},
                       .library = searcher->snapshot};
    int rc = find_best_hits(&top, query, searcher, crew, err);
    if (rc == 0)
        rc = pm_stemmer_open(&f.stemmer, searcher->snapshot->manifest.language, err);
    if (rc == 0)
        rc = add_records(&f, &top, err);
    if (rc == 0)
        rc = f.of_all.sums.failed || f.body.failed || f.key.failed ? pm_fail_memory(err)
                                                                   : add_best_stems(query, &f, err);
    pm_top_hits_free(&top);
    pm_stemmer_close(f.stemmer);
    pm_interner_free(&f.of_record.stems);
    pm_interner_free(&f.of_all.stems);
    PM_FREE_BUFFERS(&f.body, &f.key, &f.tokens, &f.numbers, &f.of_record.sums, &f.of_all.sums);
    return rc;
}
