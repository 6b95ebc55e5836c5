/* Turns a token into its term: one spelling for every way of typing the word. */
#ifndef PM_TEXT_FOLD_H
#define PM_TEXT_FOLD_H

#include "base/buffer.h"

enum {
    /* A longer term keeps its beginning, and a hash stands for the whole. */
    PM_TERM_LIMIT = 255,
    PM_TERM_KEPT = 200,
    /* Starts the terms of hidden fields, so that no bare word finds them. */
    PM_HIDDEN_MARK = 1
};

/* Working memory, for one thread. It starts as {0}. */
typedef struct {
    pm_buffer term, wide, other;
} pm_folder;

/* `flags` are the token's. The term is padded and valid until the next call. It is empty only if
 * memory ran out. */
pm_slice pm_fold(pm_folder *folder, pm_slice token, unsigned flags);

void pm_folder_free(pm_folder *folder);

bool pm_is_ascii(pm_slice text);

/* The version of Unicode behind the rules, as major * 100 + minor. */
unsigned pm_unicode_version(void);

#endif
