#include "index/stem_groups.h"

#include "text/stemmer.h"

/* A note is a record, a title bit and a frequency. A larger frequency takes several notes, which
 * are still fewer than its occurrences. */
enum {
    DOC_SHIFT = 32 - PM_STREAM_DOC_BITS,
    TITLE_SHIFT = DOC_SHIFT - 1,
    FREQ_MAX = (1 << TITLE_SHIFT) - 1,
    STEM_BATCH = 32,
    LOOK_AHEAD = 16
};

typedef struct {
    const uint32_t *notes;
    size_t count;
} note_list;

typedef struct {
    uint32_t word;
    uint32_t size;
    uint8_t text[PM_TERM_LIMIT + PM_PADDING];
} found_stem;

static bool link_stems(pm_stem_groups *groups, pm_term_table *table, const found_stem *stems,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t stem = pm_term_table_intern(table, pm_slice_at(stems[i].text, stems[i].size));
        if (stem == PM_COUNT(pm_stem_member, &groups->members))
            PM_PUSH(pm_stem_member, &groups->members, {0});
        if (stem == PM_NO_TERM || groups->members.failed)
            return false;
        pm_stem_member *members = PM_ITEMS(pm_stem_member, &groups->members);
        members[stems[i].word].inflected = true;
        members[stems[i].word].next_form = members[stem].first_form & INT32_MAX;
        members[stem].first_form = stems[i].word + 1;
    }
    return true;
}

/* Returns false if memory runs out. */
static bool stem_words(pm_stem_groups *groups, pm_term_table *table, pm_stemmer *stemmer)
{
    uint32_t words = pm_term_table_size(table);
    if (!pm_buffer_zeroed(&groups->members, words * sizeof(pm_stem_member)))
        return false;
    for (uint32_t word = 0; word < words;) {
        found_stem stems[STEM_BATCH];
        size_t count = 0;
        for (; word < words && count < STEM_BATCH; word++) {
            pm_slice text = pm_term_text(table, word);
            pm_slice stem = pm_stem(stemmer, text);
            if (stem.size == 0)
                return false;
            if (stem.data == text.data || pm_slice_equal(stem, text))
                continue;
            pm_term_table_prefetch(table, stem);
            stems[count].word = word;
            stems[count].size = (uint32_t)stem.size;
            memcpy(stems[count++].text, stem.data, stem.size);
        }
        if (!link_stems(groups, table, stems, count))
            return false;
    }
    return true;
}

int pm_stem_groups_find(pm_stem_groups *groups, pm_term_table *table, const char *language,
                        pm_error *err)
{
    pm_stemmer *stemmer;
    int rc = pm_stemmer_open(&stemmer, language, err);
    if (stemmer && !stem_words(groups, table, stemmer))
        rc = pm_fail_memory(err);
    pm_stemmer_close(stemmer);
    return rc;
}

void pm_stem_groups_free(pm_stem_groups *groups)
{
    pm_buffer_free(&groups->members);
    pm_buffer_free(&groups->lists);
    pm_buffer_free(&groups->merged[0]);
    pm_buffer_free(&groups->merged[1]);
    pm_buffer_free(&groups->forms);
}

void pm_stem_member_keep(pm_stem_member *member, uint32_t *notes, const pm_block *block)
{
    uint32_t *out = notes + member->notes_end;
    for (size_t i = 0, count = block->count; i < count; i++) {
        uint32_t record = block->docs[i] << DOC_SHIFT | block->in_title[i] << TITLE_SHIFT;
        uint32_t freq = block->freqs[i];
        for (; PM_UNLIKELY(freq > FREQ_MAX); freq -= FREQ_MAX)
            *out++ = record | FREQ_MAX;
        *out++ = record | freq;
    }
    member->notes_end = (uint32_t)(out - notes);
}

/* Works from both ends at once, which gives the processor two chains of loads to overlap. */
PM_KERNEL static note_list merge_notes(uint32_t *restrict out, note_list a, note_list b)
{
    note_list merged = {out, a.count + b.count};
    const uint32_t *a_first = a.notes;
    const uint32_t *b_first = b.notes;
    const uint32_t *a_end = a.notes + a.count;
    const uint32_t *b_end = b.notes + b.count;
    uint32_t *out_end = out + merged.count;
    for (size_t steps; (steps = PM_MIN(a_end - a_first, b_end - b_first) / 2) > 0;) {
        for (; steps > 0; steps--) {
            bool low_from_b = *b_first >> DOC_SHIFT < *a_first >> DOC_SHIFT;
            *out++ = low_from_b ? *b_first : *a_first;
            b_first += low_from_b;
            a_first += !low_from_b;
            bool high_from_a = a_end[-1] >> DOC_SHIFT > b_end[-1] >> DOC_SHIFT;
            *--out_end = high_from_a ? a_end[-1] : b_end[-1];
            a_end -= high_from_a;
            b_end -= !high_from_a;
        }
    }
    while (a_first < a_end && b_first < b_end)
        *out++ = *b_first >> DOC_SHIFT < *a_first >> DOC_SHIFT ? *b_first++ : *a_first++;
    memcpy(out, a_first < a_end ? a_first : b_first, (size_t)(out_end - out) * sizeof *out);
    return merged;
}

/* Merges the shortest first, so that a frequent word is copied only once. */
static note_list merge_lists(pm_stem_groups *groups)
{
    note_list *lists = PM_ITEMS(note_list, &groups->lists);
    size_t count = PM_COUNT(note_list, &groups->lists);
    note_list merged = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t other = i + 1; other < count; other++) {
            if (lists[other].count < lists[i].count) {
                note_list shorter = lists[other];
                lists[other] = lists[i];
                lists[i] = shorter;
            }
        }
        if (i == 0) {
            merged = lists[0];
            continue;
        }
        uint32_t *out = pm_buffer_reserve(&groups->merged[i % 2],
                                          (merged.count + lists[i].count) * sizeof *out);
        merged = out ? merge_notes(out, merged, lists[i]) : merged;
    }
    return merged;
}

PM_KERNEL static void write_list(pm_postings_writer *postings, note_list list)
{
    pm_block block;
    for (size_t at = 0; at < list.count;) {
        uint32_t docs = 0;
        uint32_t doc = PM_NO_DOC;
        uint32_t freq = 0;
        uint32_t in_title = 0;
        for (; at < list.count; at++) {
            uint32_t note = list.notes[at];
            uint32_t same = 0U - (note >> DOC_SHIFT == doc);
            docs += 1 + same;
            if (PM_UNLIKELY(docs > PM_BLOCK))
                break;
            block.docs[docs - 1] = doc = note >> DOC_SHIFT;
            block.freqs[docs - 1] = freq = (freq & same) + (note & FREQ_MAX);
            block.in_title[docs - 1] = in_title = (in_title & same) | (note >> TITLE_SHIFT & 1);
        }
        block.count = PM_MIN(docs, PM_BLOCK);
        pm_postings_put_block(postings, &block);
    }
}

static void add_form(pm_stem_groups *groups, const pm_term_table *table, pm_slice stem,
                     uint32_t word, const uint32_t *notes)
{
    const pm_stem_member *member = PM_ITEMS(pm_stem_member, &groups->members) + word;
    if (member->notes_end == member->notes_start)
        return;
    PM_PUSH(note_list, &groups->lists,
            {notes + member->notes_start, member->notes_end - member->notes_start});
    pm_write_front_coded(&groups->forms, stem, pm_term_text(table, word));
}

void pm_stem_groups_write(pm_stem_groups *groups, pm_segment_writer *writer,
                          const pm_term_table *table, const pm_sort_item *sorted,
                          const uint32_t *notes)
{
    const pm_stem_member *members = PM_ITEMS(pm_stem_member, &groups->members);
    for (size_t i = 0, terms = PM_COUNT(pm_stem_member, &groups->members); i < terms; i++) {
        if (i + LOOK_AHEAD < terms)
            pm_stem_groups_prefetch(groups, sorted[i + LOOK_AHEAD].value);
        uint32_t term = sorted[i].value;
        if (!members[term].first_form)
            continue;
        pm_slice stem = pm_term_text(table, term);
        groups->lists.size = groups->forms.size = 0;
        if (!members[term].inflected)
            add_form(groups, table, stem, term, notes);
        for (uint32_t link = members[term].first_form; link; link = members[link - 1].next_form)
            add_form(groups, table, stem, link - 1, notes);
        write_list(&writer->postings, merge_lists(groups));
        pm_segment_add_stem(writer, stem, &groups->forms);
    }
    pm_part_note_memory(writer->part, groups->lists.failed || groups->merged[0].failed ||
                                          groups->merged[1].failed);
}
