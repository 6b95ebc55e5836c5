#include "text/normal_form.h"

enum { PIECE_SIZE = 256, MOST_MARKS = 30 };

/* ICU sorts marks by insertion. A piece ends where that changes nothing, if it can. */
static int32_t piece_size(const UNormalizer2 *normalizer, const UChar *text, size_t size)
{
    if (size <= PIECE_SIZE)
        return (int32_t)size;
    int32_t end = PIECE_SIZE - U16_IS_TRAIL(text[PIECE_SIZE]);
    for (int marks = 0; marks <= MOST_MARKS; marks++) {
        UChar32 c;
        U16_GET_UNSAFE(text, end, c);
        if (unorm2_hasBoundaryBefore(normalizer, c))
            break;
        U16_BACK_1_UNSAFE(text, end);
    }
    return end;
}

void pm_normalize(pm_buffer *out, const UNormalizer2 *(*form)(UErrorCode *), const pm_buffer *wide)
{
    enum { MOST_GROWTH = 18 };
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *normalizer = form(&status);
    const UChar *text = PM_ITEMS(UChar, wide);
    for (size_t left = PM_COUNT(UChar, wide); left > 0 && U_SUCCESS(status);) {
        int32_t size = piece_size(normalizer, text, left);
        UChar *room = pm_buffer_reserve(out, (size_t)size * MOST_GROWTH * sizeof *room);
        if (!room)
            return;
        int32_t made = unorm2_normalize(normalizer, text, size, room, size * MOST_GROWTH, &status);
        out->size += U_SUCCESS(status) ? (size_t)made * sizeof *room : 0;
        text += size;
        left -= (size_t)size;
    }
    out->failed |= U_FAILURE(status);
}
