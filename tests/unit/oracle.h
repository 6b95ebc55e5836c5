/* A brute-force search over random records. It shares no code with the engine: its records are
 * arrays of word numbers, and its queries are trees that it writes out as text. */
#ifndef PM_TESTS_ORACLE_H
#define PM_TESTS_ORACLE_H

#include "harness.h"

enum { TITLE, TEXT, AUTHOR, URL, FIELDS, ANY_FIELD = FIELDS, MOST_VALUES = 5 };

extern const char *const field_names[FIELDS];

typedef struct {
    unsigned field;
    size_t count;
    uint16_t *words;
} oracle_value;

typedef struct {
    char id[16];
    bool live;
    uint64_t order;
    size_t count;
    oracle_value values[MOST_VALUES];
} oracle_record;

typedef struct {
    oracle_record *records;
    size_t count;
} oracle;

typedef struct {
    const oracle_record *record;
    float score;
} oracle_hit;

void oracle_make_vocabulary(bool stemmed);
const char *oracle_word(uint16_t word);
bool oracle_same_stem(uint16_t a, uint16_t b);
uint16_t oracle_random_word(void);

/* Replaces the record's values with new ones; its text has about this many words. */
void oracle_fill_record(oracle_record *record, size_t text_words);
void oracle_clear_record(oracle_record *record);
void oracle_write_value(pm_buffer *text, const oracle_value *value);

/* Makes up a query, and fills `hits` with its oracle_hit, the best first. */
void oracle_random_query(pm_buffer *text, pm_buffer *hits, const oracle *library);

#endif
