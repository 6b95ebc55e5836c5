/* The text of a segment in the making, kept as nothing but a term number for each token.
 *
 * Where a token stood follows from its place in the stream. Records are laid out along one axis,
 * each starting at a new page of 512 positions, so that an occurrence fits in 32 bits: its place on
 * the axis, and below that whether it is in a title. Its page gives its record. It starts as {0}.
 */
#ifndef PM_INDEX_TERM_STREAM_H
#define PM_INDEX_TERM_STREAM_H

#include "index/term_table.h"

enum { PM_PAGE_BITS = 9, PM_STREAM_DOC_BITS = 22 };

typedef struct {
    uint32_t doc;
    uint32_t origin; /* the place on the axis of the record's position 0, modulo 2^32 */
} pm_page;

/* A run of tokens from one value. */
typedef struct {
    uint32_t token_count;
    uint32_t first_occurrence;
} pm_span;

typedef struct {
    pm_term_table table;
    pm_buffer terms; /* uint32_t, by token */
    pm_buffer spans, pages;
    pm_page record;      /* the one in hand */
    pm_buffer pending;   /* tokens that wait for a batch to fill */
    const uint8_t *base; /* of their offsets */
} pm_term_stream;

/* `first_position` is above 0 for a record that began in an earlier stream. */
void pm_term_stream_begin_record(pm_term_stream *stream, uint32_t doc, uint32_t first_position);

/* Adds padded text of a field with these traits, from `position` on, and returns its number of
 * words. The text lies after `base`, and must stay there until pm_term_stream_settle(). */
uint32_t pm_term_stream_add(pm_term_stream *stream, const uint8_t *base, pm_slice text,
                            unsigned traits, uint32_t position);
void pm_term_stream_settle(pm_term_stream *stream);

/* The most memory that it will have needed by the time that it has been inverted. */
size_t pm_term_stream_footprint(const pm_term_stream *stream);

/* Whether its 32-bit numbers are near their limits. */
bool pm_term_stream_is_full(const pm_term_stream *stream);

bool pm_term_stream_failed(const pm_term_stream *stream);
void pm_term_stream_free(pm_term_stream *stream);

#endif
