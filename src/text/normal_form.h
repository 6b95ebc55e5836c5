/* Unicode's normal forms, through ICU, in time that is linear whatever the text. */
#ifndef PM_TEXT_NORMAL_FORM_H
#define PM_TEXT_NORMAL_FORM_H

#include "base/buffer.h"

#include <unicode/unorm2.h>

/* Appends UTF-16 to UTF-16; any failure sticks in `out`. A run of more than 30 marks, which no
 * language has, may be put in order in several pieces. */
void pm_normalize(pm_buffer *out, const UNormalizer2 *(*form)(UErrorCode *), const pm_buffer *wide);

#endif
