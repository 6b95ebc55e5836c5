/* What a sweep does under faults. inputs.sh makes the files and the library that these expect. */
#ifndef PM_TESTS_SCENARIO_H
#define PM_TESTS_SCENARIO_H

#include "pressmark.h"

#include <stdio.h>

/* Everything that an action learns goes to `out`, which must read the same after every success. */
typedef struct {
    pm_library *lib; /* the arena's library, open as the scenario asks */
    const char *argument;
    unsigned threads;
    FILE *out;
    pm_error *err;
} stage;

typedef int (*action)(const stage *on);

typedef enum { OPENS_NOTHING, READS_LIBRARY, WRITES_LIBRARY } scenario_access;

enum {
    PIECEMEAL = 1 << 0 /* it promises neither to be all or nothing, nor to be durable */
};

typedef struct {
    const char *name;
    action act;
    const char *argument;
    action observe; /* describes what it may change; NULL if that is nothing */
    scenario_access access;
    unsigned traits;
} scenario;

/* Each ends with one that has no name. */
extern const scenario changes[], questions[];

/* describe.c */
void describe_record(FILE *out, const pm_record *record);
int describe_hits(const stage *on, const pm_hits *hits);
int describe_elements(const stage *on, const char *query, unsigned flags);
int describe_classes(const stage *on);
int describe_words(const stage *on);
int describe_info(const stage *on);
int write_to_stream(const char *bytes, size_t size, void *out);
int write_occurrence(const pm_occurrence *occurrence, void *out);

/* observe.c. A library is also checked, and one without records reads as none at all. */
int observe_library(const stage *on);
int observe_new_library(const stage *on);
int observe_archive(const stage *on);
int observe_files(const stage *on);

#endif
