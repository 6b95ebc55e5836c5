#include "text/sentence.h"

#include <unicode/ubrk.h>
#include <unicode/utext.h>

void pm_sentence_breaks(pm_buffer *ends, pm_slice text)
{
    UErrorCode status = U_ZERO_ERROR;
    UText *source = utext_openUTF8(NULL, (const char *)text.data, (int64_t)text.size, &status);
    UBreakIterator *breaks = ubrk_open(UBRK_WORD, "", NULL, 0, &status);
    if (U_SUCCESS(status))
        ubrk_setUText(breaks, source, &status);
    ends->failed |= U_FAILURE(status);
    for (int32_t end; U_SUCCESS(status) && (end = ubrk_next(breaks)) != UBRK_DONE;)
        PM_PUSH(size_t, ends, (size_t)end);
    ubrk_close(breaks);
    utext_close(source);
}
