/* The word rules for all of Unicode, a character at a time. text/tokenizer is the way in. */
#ifndef PM_TEXT_WORDS_H
#define PM_TEXT_WORDS_H

#include "text/tokenizer.h"

typedef struct {
    pm_slice text;
    size_t at; /* never inside a word */
    pm_token *next;
    uint32_t alternates;
} pm_word_scan;

/* Moves on by at least a character, and stops where ASCII follows a word or a separator. */
void pm_scan_words(pm_word_scan *scan);

/* Whether no rule looks across this offset, which is above 0 and at the start of a character. */
bool pm_words_independent_at(pm_slice text, size_t offset);

#endif
