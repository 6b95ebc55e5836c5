/* The syntax of BibTeX. An entry ends, at the latest, before the next line that starts one, so that
 * a brace which is not closed costs only its own. */
#ifndef PM_INPUT_BIBTEX_H
#define PM_INPUT_BIBTEX_H

#include "archive/expansion.h"
#include "base/interner.h"

#include <pthread.h>

/* What any entry of a file may refer to. It starts as PM_BIBLIOGRAPHY_INIT. */
typedef struct {
    pm_interner names; /* of strings */
    pm_buffer latest;  /* size_t, by name: its last definition, from 1 */
    pm_buffer macros, texts;
    pm_buffer entries; /* pm_slice: from the @ on */

    /* Few files need these, so the first thread that does makes them. */
    pthread_mutex_t mutex;
    atomic_bool has_keys;
    pm_interner keys;
    pm_buffer keyed; /* pm_slice: entries, by key */
} pm_bibliography;
#define PM_BIBLIOGRAPHY_INIT ((pm_bibliography){.mutex = PTHREAD_MUTEX_INITIALIZER})

/* It starts as {bibliography, account, text}. */
typedef struct {
    pm_bibliography *bibliography;
    pm_expansion *account; /* that is charged with what strings add */
    pm_slice text;         /* up to the next line that starts an entry */
    size_t at;
    pm_slice type, name; /* of the entry and the field in hand */
    uint8_t closer;      /* 0 if the entry lacks its opening */
    pm_buffer value, key;
} pm_bibtex_parser;

void pm_bibtex_parser_free(pm_bibtex_parser *parser);

/* Gathers the strings and the entries of the parser's text, a whole file, and passes over what is
 * malformed. Fails if there is no entry. */
int pm_bibliography_gather(pm_bibliography *bibliography, pm_bibtex_parser *parser, pm_error *err);
void pm_bibliography_free(pm_bibliography *bibliography);

bool pm_bibtex_starts_entry(pm_slice rest);

/* Passes comments, and takes such as "@article{" if the text goes on so. */
bool pm_bibtex_take_opening(pm_bibtex_parser *parser);

/* Moves into the next entry, taking more text from `rest` if need be. All else is comment. */
bool pm_bibtex_find_entry(pm_bibtex_parser *parser, pm_slice *rest);

/* Moves to the first field of the entry that has this key, in any case, if there is one.
 * Returns 1, 0 or PM_ENOMEM. */
int pm_bibtex_seek_entry(pm_bibtex_parser *parser, pm_slice key, pm_error *err);

/* Follows the opening. Returns nothing if the entry has no key. */
pm_slice pm_bibtex_take_key(pm_bibtex_parser *parser);

/* Reads `name` and `value`. Returns 1, 0 at the entry's end, or an error. */
int pm_bibtex_take_field(pm_bibtex_parser *parser, pm_error *err);

/* Passes what is left of a comment or a preamble; or of an entry that has proved malformed. */
void pm_bibtex_skip_comment(pm_bibtex_parser *parser);
void pm_bibtex_skip_entry(pm_bibtex_parser *parser);

#endif
