#include "input/draft.h"
#include "library/check.h"
#include "placement/hashing.h"
#include "text/fields.h"
#include "xml/outline.h"

#include <stdlib.h>

typedef struct {
    const pm_snapshot *library;
    pm_segment *segment;
    pm_stored_reader reader;
    pm_buffer body, key;
    pm_draft draft;
    pm_totals totals;
    uint64_t cell_sum; /* of the hashes of the cells that the records call for */
} record_check;

static uint64_t hash_cell(uint32_t field, uint32_t doc, pm_slice value)
{
    value.size = PM_MIN(value.size, PM_CELL_LIMIT);
    return pm_hash_wide(value, (uint64_t)field << 32 | doc).low;
}

static bool outline_fits(pm_slice bytes, const pm_row *row, const pm_record *record)
{
    pm_outline outline;
    bool fits =
        pm_outline_open(&outline, bytes) && pm_outline_is_sound(&outline) && record->count >= 3;
    const uint64_t words[] = {outline.head.text_words, outline.head.attribute_words,
                              outline.head.name_words};
    pm_layout layout = {.in = pm_reader_of(row->layout)};
    for (size_t i = 0; fits && i < PM_LENGTH(words); i++)
        fits = pm_layout_next(&layout) && layout.end - layout.first == words[i];
    return fits && record->values[0].size == outline.head.text_size &&
           record->values[1].size == outline.head.attribute_size;
}

static const char *check_values(record_check *c, uint32_t doc, const pm_row *row,
                                const pm_record *record)
{
    pm_layout layout = {.in = pm_reader_of(row->layout)};
    uint64_t length = 0;
    pm_draft_clear(&c->draft);
    for (const pm_value *value = record->values; value < record->values + record->count; value++) {
        pm_slice text = pm_slice_at(value->text, value->size);
        pm_slice key = pm_field_key(&c->key, pm_slice_of(value->name));
        unsigned traits = pm_field_traits(key);
        if (c->key.failed)
            return pm_check_no_memory;
        if (!pm_layout_next(&layout) || layout.field != pm_interner_find(&c->segment->fields, key))
            return "a record's layout does not match its fields";
        length += traits & PM_FIELD_HIDDEN ? 0 : layout.end - layout.first;
        c->cell_sum += traits & PM_FIELD_PROSE ? 0 : hash_cell(layout.field, doc, text);
        pm_draft_add(&c->draft, pm_slice_of(value->name), text, value->kind);
    }
    if (pm_layout_next(&layout) || length != row->length)
        return "a record's layout does not match its length";
    pm_slice outline = pm_rows_outline(&c->segment->rows, row);
    if (outline.size > 0 && !outline_fits(outline, row, record))
        return "an XML outline does not match its record";
    pm_draft_add_outline(&c->draft, outline);
    uint64_t hash = pm_draft_hash(&c->draft).low;
    if (pm_draft_failed(&c->draft))
        return pm_check_no_memory;
    return hash == row->head.content_hash || (row->head.flags & PM_RECORD_EDITED) ||
                   row->head.filed_under
               ? NULL
               : "a record's text does not match its hash";
}

static const char *check_body(record_check *c, uint32_t doc, const pm_row *row)
{
    if (row->head.flags & PM_RECORD_SIGHTING)
        return pm_segment_is_live(c->segment, doc) ? "a live record has no text" : NULL;
    pm_segment_read_body(&c->body, c->segment, &c->reader, row->body);
    pm_record *record;
    int rc = c->body.failed ? PM_ENOMEM
                            : pm_record_decode(&record, row->head.id, pm_buffer_slice(&c->body));
    if (rc < 0)
        return rc == PM_ENOMEM ? pm_check_no_memory : "a record's text cannot be decoded";
    const char *problem = check_values(c, doc, row, record);
    free(record);
    return problem;
}

static const char *check_id(const record_check *c, uint32_t doc, const pm_record_head *head)
{
    const pm_segment *segment = c->segment;
    pm_slice id = head->id;
    uint32_t hash = pm_id_hash(id);
    bool may_stray = c->library->manifest.ranks > 1 &&
                     ((head->flags & PM_RECORD_LATER_PART) || !pm_segment_is_live(segment, doc));
    if (c->library->placement.is_by_id && !may_stray &&
        pm_place_by_hash(hash, (unsigned)c->library->manifest.partitions) !=
            segment->entry.partition)
        return "a record is in the wrong partition";
    if (!pm_segment_is_live(segment, doc))
        return NULL;
    if (pm_segment_find_id(segment, id, hash) != doc)
        return "the directory does not lead to a record";
    pm_address first = pm_snapshot_find_id(c->library, id);
    return first.segment && first.segment->entry.part != segment->entry.part
               ? "two live records have one id"
               : NULL;
}

static const char *check_rows(record_check *c)
{
    pm_segment *segment = c->segment;
    pm_slice norms = pm_section_read(&segment->rows.norms);
    pm_row_reader rows;
    pm_row_reader_open(&rows, &segment->rows);
    const char *problem = NULL;
    for (uint32_t doc = 0; !problem && doc < norms.size; doc++) {
        pm_row row = pm_row_read(&rows, doc);
        pm_totals_add(&c->totals, row.length);
        if (norms.data[doc] != pm_norm_encode((uint32_t)row.length))
            return "a record's norm does not match its length";
        problem = check_id(c, doc, &row.head);
        if (!problem)
            problem = check_body(c, doc, &row);
    }
    pm_totals live = pm_segment_count_live(segment);
    if (!problem && (memcmp(&c->totals, &segment->entry.all, sizeof live) != 0 ||
                     memcmp(&live, &segment->entry.live, sizeof live) != 0))
        return "its totals do not match the manifest";
    return problem;
}

static const char *check_columns(const record_check *c)
{
    uint64_t sum = 0;
    for (uint32_t field = 0; field < pm_interner_count(&c->segment->fields); field++) {
        pm_cells cells;
        for (pm_cells_open(&cells, &c->segment->columns, field); pm_cells_next(&cells);)
            sum += hash_cell(field, cells.doc, pm_cells_value(&cells));
    }
    return sum == c->cell_sum ? NULL : "its columns do not match its records";
}

const char *pm_check_records(const pm_snapshot *library, pm_segment *segment)
{
    record_check c = {.library = library, .segment = segment};
    const char *problem = check_rows(&c);
    if (!problem)
        problem = check_columns(&c);
    pm_stored_reader_free(&c.reader);
    pm_buffer_free(&c.body);
    pm_buffer_free(&c.key);
    pm_draft_free(&c.draft);
    return problem;
}
