/* Formats in which a line is a tag and a value, and a line without a tag goes on with the one
 * before it. tagged_reader.c reads them all, and tagged_dialects.c says how they differ. */
#ifndef PM_INPUT_TAGGED_H
#define PM_INPUT_TAGGED_H

#include "input/description.h"
#include "input/reader.h"

/* The record in hand. */
typedef struct {
    pm_description description;
    bool is_article;
    pm_buffer reserve; /* names that are the authors if no fuller ones come, a line each */
} pm_tagged_record;

typedef struct {
    const char *first_tag, *last_tag;   /* of a record; the second is NULL if there is none */
    const char *first_line, *last_line; /* as they start, for messages */
    const char *first_page_tag, *last_page_tag; /* or NULL */
    const char *file_tags;                      /* that belong to no record; or NULL */
    const char *fields;                         /* both are lists for pm_translate_name() */
    const char *prefix;                         /* of the field of a tag that has none */

    /* Takes the tag off a line, if it has one, and tidies the rest. */
    pm_slice (*take_tag)(pm_slice *line);
    bool (*starts_record)(pm_slice rest);

    /* Returns false if the tag needs nothing but a name. Lines of the value end with LF. */
    bool (*take_special)(pm_tagged_record *record, pm_slice tag, pm_slice value);
    void (*finish)(pm_tagged_record *record); /* or NULL */
} pm_tagged_dialect;

/* A reader's state. */
typedef struct {
    const pm_tagged_dialect *dialect;
    pm_slice text;
} pm_tagged_file;

typedef struct {
    pm_tagged_record record;
    const pm_tagged_dialect *dialect;
    pm_buffer value;
    pm_slice tag;  /* of that; empty between records */
    uint64_t line; /* where the record began */
    pm_slice first_page, last_page;
} pm_tagged_worker;

int pm_tagged_open(pm_document *document, const pm_tagged_dialect *dialect, pm_error *err);
int pm_tagged_cut(pm_portion *portion, pm_error *err);
int pm_tagged_read(pm_reading *reading, const pm_portion *portion, pm_error *err);
void pm_tagged_worker_free(void *worker);

#endif
