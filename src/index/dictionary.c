#include "index/dictionary.h"

#include <stdio.h>

enum { INLINED = 1 << 0, INFLECTED = 1 << 1, HAS_FORMS = 1 << 2, FLAG_BITS = 3 };

typedef struct {
    char text[32];
} section_name;

static section_name prefixes_name(const char *name)
{
    section_name full;
    snprintf(full.text, sizeof full.text, "%s.prefixes", name);
    return full;
}

void pm_dictionary_add(pm_dictionary_writer *writer, pm_part_writer *part, pm_slice text,
                       const pm_term *term)
{
    if (term->doc_count == 0)
        return;
    pm_buffer *payload = &writer->payload;
    payload->size = 0;
    pm_write_varint(payload,
                    (uint64_t)term->doc_count << FLAG_BITS | (term->inlined.size ? INLINED : 0) |
                        (term->inflected ? INFLECTED : 0) | (term->forms.size ? HAS_FORMS : 0));
    if (term->forms.size)
        pm_write_sized(payload, term->forms);
    if (term->inlined.size) {
        pm_write_bytes(payload, term->inlined);
    } else {
        pm_write_varint(payload, term->address);
        pm_write_varint(payload, term->docs_size);
        pm_write_varint(payload, term->positions_size);
    }
    if (writer->terms.rows % PM_RUN_ROWS == 0)
        PM_PUSH(uint64_t, &writer->prefixes, pm_sort_prefix(text));
    pm_strings_add(&writer->terms, part, text, pm_buffer_slice(payload));
}

void pm_dictionary_finish(pm_dictionary_writer *writer, pm_part_writer *part, const char *name)
{
    pm_part_note_memory(part, writer->payload.failed);
    pm_part_add_section(part, prefixes_name(name).text, &writer->prefixes);
    pm_strings_finish(&writer->terms, part, name);
}

void pm_dictionary_writer_free(pm_dictionary_writer *writer)
{
    pm_table_writer_free(&writer->terms);
    pm_buffer_free(&writer->prefixes);
    pm_buffer_free(&writer->payload);
}

void pm_dictionary_open(pm_dictionary *dictionary, pm_part *part, const char *name)
{
    pm_table_open(&dictionary->terms, part, name);
    pm_section_find(&dictionary->prefixes, part, prefixes_name(name).text);
}

/* The last run whose first term is at or before `text`, or the first run. */
static size_t find_run(pm_strings *terms, pm_slice prefixes, pm_slice text)
{
    uint64_t wanted = pm_sort_prefix(text);
    size_t run = 0;
    for (size_t left = prefixes.size / sizeof wanted; left > 1; left -= left / 2) {
        size_t middle = run + left / 2;
        uint64_t prefix = pm_load_u64(prefixes.data + middle * sizeof prefix);
        bool reached = prefix <= wanted;
        if (PM_UNLIKELY(prefix == wanted) && pm_strings_seek(terms, middle * PM_RUN_ROWS))
            reached = pm_slice_compare(terms->text, text) <= 0;
        run = reached ? middle : run;
    }
    return run;
}

bool pm_dictionary_seek(pm_strings *terms, pm_dictionary *dictionary, pm_slice text)
{
    pm_strings_open(terms, &dictionary->terms);
    size_t run = find_run(terms, pm_section_read(&dictionary->prefixes), text);
    bool found = pm_strings_seek(terms, run * PM_RUN_ROWS);
    while (found && pm_slice_compare(terms->text, text) < 0)
        found = pm_strings_next(terms);
    return found;
}

pm_term pm_dictionary_term(const pm_strings *terms)
{
    pm_reader in = pm_reader_of(terms->payload);
    uint64_t header = pm_read_varint(&in);
    pm_term term = {.doc_count = (uint32_t)(header >> FLAG_BITS), .inflected = header & INFLECTED};
    if (header & HAS_FORMS)
        term.forms = pm_read_sized(&in);
    if (header & INLINED) {
        term.inlined = pm_reader_rest(&in);
    } else {
        term.address = pm_read_varint(&in);
        term.docs_size = pm_read_varint(&in);
        term.positions_size = pm_read_varint(&in);
    }
    return !in.failed || pm_part_damaged(terms->table->part) ? term : (pm_term){0};
}

pm_term pm_dictionary_find(pm_dictionary *dictionary, pm_slice text)
{
    pm_strings terms;
    bool found = pm_dictionary_seek(&terms, dictionary, text) && pm_slice_equal(terms.text, text);
    return found ? pm_dictionary_term(&terms) : (pm_term){0};
}

void pm_forms_open(pm_forms *forms, pm_slice stem, const pm_term *term)
{
    forms->in = pm_reader_of(term->forms);
    forms->stem = pm_slice_at(stem.data, PM_MIN(stem.size, PM_TERM_LIMIT));
    forms->stem_is_next = term->doc_count > 0 && term->forms.size == 0;
}

/* Each form is coded against the stem, so lists of forms can be joined without recoding. */
bool pm_forms_next(pm_forms *forms)
{
    if (!forms->stem_is_next && !pm_reader_more(&forms->in))
        return false;
    memcpy(forms->spelling, forms->stem.data, forms->stem.size);
    forms->text = pm_slice_at(forms->spelling, forms->stem.size);
    if (!forms->stem_is_next)
        forms->text.size =
            pm_read_front_coded(&forms->in, forms->spelling, forms->stem.size, PM_TERM_LIMIT);
    forms->stem_is_next = false;
    return !forms->in.failed;
}
