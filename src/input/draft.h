/* A record as a reader builds it, before it has an id and a content hash. It starts as {0}. */
#ifndef PM_INPUT_DRAFT_H
#define PM_INPUT_DRAFT_H

#include "base/error.h"
#include "base/hash.h"
#include "base/record.h"

/* Positions are 31-bit numbers. */
#define PM_RECORD_LIMIT (1024 * PM_MIB)

/* These bound the memory of a draft. */
enum { PM_VALUE_LIMIT = 1000 * 1000, PM_NAMES_LIMIT = 32 << 20 };

/* A record that runs through several segments repeats its fields in each. */
enum { PM_FIELD_LIMIT = 1 << 16 };

typedef struct {
    pm_slice text;
    pm_value_kind kind;
    bool is_note; /* see input/edits.h */
    unsigned traits;
    size_t name_at, name_size; /* in the draft's `names` */
    uint64_t key_hash;
} pm_draft_value;

typedef struct {
    pm_buffer values, names, key, groups, sorted;
    size_t size;        /* of all names and texts */
    size_t field_count; /* from pm_draft_hash() */
    pm_buffer id;       /* these three come from pm_draft_finish() */
    bool id_is_derived;
    uint64_t content_hash;
} pm_draft;

typedef struct {
    pm_slice given; /* the id, if the reader knows it; else empty */
    pm_slice field; /* the key of the field that holds it; empty for "id", or else "_id" */
    pm_slice prefix;
    pm_slice source; /* what an id that is made from the content starts with */
} pm_id_rules;

void pm_draft_clear(pm_draft *draft);
void pm_draft_free(pm_draft *draft);

/* Both are UTF-8. The name is copied; the text must stay where it is until the draft is sent. */
void pm_draft_add(pm_draft *draft, pm_slice name, pm_slice text, pm_value_kind kind);

/* The same for a text that may be empty, which is then no value. */
static inline void pm_draft_add_any(pm_draft *draft, const char *name, pm_slice text)
{
    if (text.size > 0)
        pm_draft_add(draft, pm_slice_of(name), text, PM_VALUE_TEXT);
}

/* The same for a run of sized names and sized texts. */
void pm_draft_add_fields(pm_draft *draft, pm_slice fields);

/* Does nothing with an empty one. */
void pm_draft_add_outline(pm_draft *draft, pm_slice outline);

/* The first value or note of a field after `after`, which may be NULL; or NULL. */
pm_draft_value *pm_draft_find(const pm_draft *draft, pm_slice key, pm_draft_value *after);

/* The first value of a field that is no note; or NULL. */
pm_draft_value *pm_draft_first(const pm_draft *draft, pm_slice key);

/* Removes those of a field after `after`, which may be NULL. */
void pm_draft_remove(pm_draft *draft, pm_slice key, const pm_draft_value *after);

/* Adds the year of the date, unless there is one. */
void pm_draft_derive_year(pm_draft *draft);

/* Finds the id among the values, unless it is given, and takes it out. It stays empty if there is
 * none. */
int pm_draft_take_id(pm_slice *id, pm_draft *draft, const pm_id_rules *rules, pm_error *err);

/* Fails, with the reason, if the draft is past a limit. */
int pm_draft_check(const pm_draft *draft, pm_error *err);

/* What the first value of a field adds to the hash of a record's content. */
pm_hash128 pm_first_value_hash(pm_slice key, pm_slice text);

/* Past a limit, a draft takes no more values, and will be rejected. */
static inline bool pm_draft_is_too_large(const pm_draft *draft)
{
    return draft->size > PM_RECORD_LIMIT || draft->names.size > PM_NAMES_LIMIT ||
           draft->values.size > PM_VALUE_LIMIT * sizeof(pm_draft_value);
}

/* Settles the id, derives the year, and brings the values of each field together. Fails with
 * PM_ENOMEM, or with another code and the reason why the record is rejected. */
int pm_draft_finish(pm_draft *draft, const pm_id_rules *rules, pm_error *err);

/* Puts each field's values after its first, under one spelling of its name, and hashes them. The
 * hash does not depend on the order of the fields, which writers of JSON do not keep. */
pm_hash128 pm_draft_hash(pm_draft *draft);

static inline bool pm_draft_failed(const pm_draft *draft)
{
    return draft->values.failed || draft->names.failed || draft->key.failed ||
           draft->groups.failed || draft->sorted.failed || draft->id.failed;
}

static inline pm_slice pm_draft_name(const pm_draft *draft, const pm_draft_value *value)
{
    return pm_slice_at(draft->names.data + value->name_at, value->name_size);
}

#endif
