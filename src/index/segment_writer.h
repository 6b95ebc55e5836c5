/* Writes a segment, for the indexer and the merger alike: first every row, then the columns and
 * the terms. Errors stick in the part. */
#ifndef PM_INDEX_SEGMENT_WRITER_H
#define PM_INDEX_SEGMENT_WRITER_H

#include "index/postings_writer.h"
#include "index/segment.h"

typedef struct {
    pm_part_writer *part;
    pm_segment_entry entry;
    pm_rows_writer rows;
    pm_columns_writer columns;
    pm_postings_writer postings;
    pm_dictionary_writer words, stems;
} pm_segment_writer;

/* What bounds the work on one partition. */
typedef struct {
    pm_store *store;
    unsigned partition;
    const char *language;
    size_t memory;
} pm_workplace;

pm_part_target pm_workplace_target(const pm_workplace *place);

/* Call pm_segment_writer_free() whatever the result. */
int pm_segment_writer_open(pm_segment_writer *writer, const pm_workplace *place, pm_error *err);
void pm_segment_writer_free(pm_segment_writer *writer);

/* The number that the next row will have. */
static inline uint32_t pm_segment_next_doc(const pm_segment_writer *writer)
{
    return (uint32_t)writer->entry.all.records;
}

void pm_segment_add_row(pm_segment_writer *writer, const pm_row *row);

/* Ends the rows, and makes `postings` ready. */
int pm_segment_begin_terms(pm_segment_writer *writer, pm_error *err);

/* End the list in `postings`, and enter it in a dictionary. */
void pm_segment_add_word(pm_segment_writer *writer, pm_slice word, bool inflected);
void pm_segment_add_stem(pm_segment_writer *writer, pm_slice stem, const pm_buffer *forms);

/* `fields` numbers the keys that layouts and columns refer to. The entry, with the stored parts
 * that the caller has added to it, passes to *out. */
int pm_segment_finish(pm_segment_entry *out, pm_segment_writer *writer, const pm_interner *fields,
                      pm_error *err);

#endif
