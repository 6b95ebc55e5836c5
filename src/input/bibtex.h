/* The syntax of BibTeX. An entry ends, at the latest, before the next line that starts one, so that
 * a brace which is not closed costs only its own. */
#ifndef PM_INPUT_BIBTEX_H
#define PM_INPUT_BIBTEX_H

#include "archive/expansion.h"
#include "base/interner.h"

/* What any entry of a file may refer to. It starts as {0}. */
typedef struct {
    pm_interner names; /* of strings */
    pm_buffer latest;  /* size_t, by name: its last definition, from 1 */
    pm_buffer macros, texts;
    pm_interner keys;  /* of entries */
    pm_buffer entries; /* pm_slice, by key: from the @ on */
} pm_bibliography;

/* It starts as {bibliography, account, text}. */
typedef struct {
    const pm_bibliography *bibliography;
    pm_expansion *account; /* that is charged with what strings add */
    pm_slice text;         /* up to the next line that starts an entry */
    size_t at;
    pm_slice type, name; /* of the entry and the field in hand */
    uint8_t closer;      /* 0 if the entry lacks its opening */
    pm_buffer value, key;
} pm_bibtex_parser;

void pm_bibtex_parser_free(pm_bibtex_parser *parser);

/* Gathers the strings and the keys of the parser's text, a whole file, and passes over what is
 * malformed. Fails if there is no entry. */
int pm_bibliography_gather(pm_bibliography *bibliography, pm_bibtex_parser *parser, pm_error *err);
void pm_bibliography_free(pm_bibliography *bibliography);

bool pm_bibtex_starts_entry(pm_slice rest);

/* Passes comments, and takes such as "@article{" if the text goes on so. */
bool pm_bibtex_take_opening(pm_bibtex_parser *parser);

/* Moves into the next entry, taking more text from `rest` if need be. All else is comment. */
bool pm_bibtex_find_entry(pm_bibtex_parser *parser, pm_slice *rest);

/* Moves to the first field of the entry that has this key, in any case, if there is one. */
bool pm_bibtex_seek_entry(pm_bibtex_parser *parser, pm_slice key);

/* Follows the opening. Returns nothing if the entry has no key. */
pm_slice pm_bibtex_take_key(pm_bibtex_parser *parser);

/* Reads `name` and `value`. Returns 1, 0 at the entry's end, or an error. */
int pm_bibtex_take_field(pm_bibtex_parser *parser, pm_error *err);

/* Passes what is left of a comment or a preamble; or of an entry that has proved malformed. */
void pm_bibtex_skip_comment(pm_bibtex_parser *parser);
void pm_bibtex_skip_entry(pm_bibtex_parser *parser);

#endif
