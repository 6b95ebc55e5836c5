/* The fields of a record whose texts a reader has to build, and cannot lend from its input. It
 * starts as {0}; running out of memory sticks until pm_description_give(). */
#ifndef PM_INPUT_DESCRIPTION_H
#define PM_INPUT_DESCRIPTION_H

#include "input/draft.h"

typedef struct {
    pm_buffer text; /* a reader appends the value in hand here */
    size_t start;   /* of that */
    pm_buffer values, names;
    const char *sought; /* by the last pm_described(), and how far it got */
    size_t sought_from;
} pm_description;

static inline pm_slice pm_value_in_hand(const pm_description *description)
{
    return pm_slice_from(pm_buffer_slice(&description->text), description->start);
}

/* Both make the value in hand one of the field, trimmed, unless it is blank. The first turns each
 * run of white space into one space. */
void pm_close_value(pm_description *description, pm_slice name);
void pm_close_prose(pm_description *description, pm_slice name);

/* These copy a text that lies elsewhere: as one value, or as several with `separator` between. */
void pm_describe(pm_description *description, const char *name, pm_slice text);
void pm_describe_list(pm_description *description, const char *name, pm_slice list, char separator);

/* Adds subjects, with semicolons between them or, if there are none, commas. */
void pm_describe_keywords(pm_description *description, pm_slice list);

/* Adds an identifier to `isbn`, `issn`, `doi` or `url` if it shows which it is, without a scheme
 * such as "urn:isbn:"; and otherwise to `name`. */
void pm_describe_identifier(pm_description *description, const char *name, pm_slice text);

/* Whether it is among the last hundred. */
bool pm_has_recent_value(const pm_description *description, const char *name, pm_slice text);

/* The first value of a field, until the next change; or nothing. `name` is a literal, and
 * asking for the same one again and again is cheap. */
pm_slice pm_described(pm_description *description, const char *name);

/* Adds the values to the draft, and clears the description, which holds their texts until it is
 * written to. Returns 1, or PM_ENOMEM. */
int pm_description_give(pm_description *description, pm_draft *draft, pm_error *err);
void pm_description_clear(pm_description *description);
void pm_description_free(pm_description *description);

/* Looks a name up, in any case, in a list such as "AU=author TI,T1=title". */
pm_slice pm_translate_name(const char *list, pm_slice name);

#endif
