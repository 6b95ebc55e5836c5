#include "load/id_filter.h"

/* It has 8 to 16 bits for each record, and adding one costs what loading a few bytes does. */
enum { LEAST_BITS_PER_RECORD = 8, INPUT_BYTES_PER_RECORD = 16, HASH_BITS = 32 };

void pm_id_filter_build(pm_id_filter *filter, const pm_snapshot *library, uint64_t input_size)
{
    uint64_t records = library->live.records;
    if (records == 0 || input_size < INPUT_BYTES_PER_RECORD * records)
        return;
    unsigned width = pm_bit_width((uint32_t)PM_MIN(records * LEAST_BITS_PER_RECORD, UINT32_MAX));
    uint64_t *bits = pm_buffer_zeroed(&filter->bits, pm_bitmap_bytes((size_t)1 << width));
    filter->shift = HASH_BITS - width;
    for (size_t i = 0; bits && i < pm_snapshot_size(library); i++) {
        pm_numbers hashes = {.table = &pm_snapshot_segment(library, i)->rows.id_hashes};
        for (uint64_t entry = 0; entry < hashes.table->rows; entry++)
            pm_bit_set(bits, (uint32_t)pm_numbers_at(&hashes, entry) >> filter->shift);
    }
}
