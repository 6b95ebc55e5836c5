/* What the readers lend to other code. Each fills a cleared draft, and fails with PM_ENOMEM, or
 * with another code and the reason why the record is rejected. */
#ifndef PM_INPUT_READERS_H
#define PM_INPUT_READERS_H

#include "input/json.h"
#include "input/reader.h"

/* A padded line of JSON Lines, with `room` as pm_json_read() needs it. Returns 1, or 0 for a blank
 * line. */
int pm_read_json_line(pm_draft *draft, pm_json *json, pm_slice line, uint8_t *room, pm_error *err);

typedef struct {
    pm_json *json;
    pm_spool room;
} pm_json_worker;

/* The same, into the draft of a reader whose worker is one of those. */
int pm_read_json_record(pm_reading *reading, pm_slice text, pm_error *err);
void pm_json_worker_free(void *worker);

/* The title of a file that has none of its own, from its name or the id of a part of it. */
pm_slice pm_title_of_file(pm_slice name);

/* A record that a program has made. */
int pm_read_memory(pm_draft *draft, const pm_record *record, pm_error *err);

#endif
