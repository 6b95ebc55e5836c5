#include "index/cursor.h"

enum { WIDTH_MAX = 32 };

void pm_cursor_open(pm_cursor *cursor, pm_part *part, const pm_term *term, uint32_t doc_limit)
{
    cursor->part = part;
    cursor->term = *term;
    cursor->doc_limit = doc_limit;
    cursor->block_count = (uint32_t)pm_divide_up(term->doc_count, PM_BLOCK);
    cursor->last_docs = cursor->skips = NULL;
    cursor->block = cursor->size = cursor->at = cursor->doc = 0;
    cursor->positions = (pm_slice){0};
    if (term->doc_count == 0)
        return;

    pm_reader in = pm_reader_of(
        term->inlined.size ? term->inlined : pm_part_read(part, term->address, term->docs_size));
    if (cursor->block_count > 1) {
        cursor->last_docs = pm_read_bytes(&in, cursor->block_count * sizeof(uint32_t)).data;
        cursor->skips = pm_read_bytes(&in, cursor->block_count * sizeof(pm_skip)).data;
    }
    cursor->blocks = pm_reader_rest(&in);
    if (in.failed) {
        cursor->block_count = 0;
        pm_part_damaged(part);
    }
}

uint32_t pm_cursor_find_block(const pm_cursor *cursor, uint32_t block, uint32_t doc)
{
    uint32_t step = 1;
    while (block + step <= cursor->block_count &&
           pm_cursor_block_last(cursor, block + step - 1) < doc) {
        block += step;
        step *= 2;
    }
    for (step /= 2; step > 0; step /= 2) {
        if (block + step <= cursor->block_count &&
            pm_cursor_block_last(cursor, block + step - 1) < doc)
            block += step;
    }
    return block;
}

PM_INLINE void read_bitset(pm_cursor *cursor, pm_reader *in, uint32_t first)
{
    pm_slice size = pm_read_bytes(in, 1);
    pm_slice bits = pm_read_bytes(in, size.data[0]);
    uint32_t count = 0;
    for (size_t at = 0; at < bits.size; at += 8, first += 64) {
        uint64_t word = pm_load_u64(bits.data + at);
        if (bits.size - at < 8)
            word &= ((uint64_t)1 << 8 * (bits.size - at)) - 1;
        if (count + (uint32_t)__builtin_popcountll(word) > PM_BLOCK)
            break;
        for (; word; word &= word - 1)
            cursor->docs[count++] = first + (uint32_t)__builtin_ctzll(word);
    }
    if (count != cursor->size)
        pm_reader_fail(in);
}

PM_INLINE pm_slice read_packed(pm_reader *in, size_t count, unsigned width)
{
    if (width > WIDTH_MAX)
        pm_reader_fail(in);
    return pm_read_bytes(in, pm_packed_size(count, width));
}

PM_INLINE void read_docs(pm_cursor *cursor, pm_reader *in, uint32_t first)
{
    unsigned width = pm_read_bytes(in, 1).data[0];
    if (width == PM_BITSET_BLOCK) {
        read_bitset(cursor, in, first);
        return;
    }
    uint32_t count = cursor->size;
    pm_slice gaps = read_packed(in, count - 1, width);
    if (in->failed)
        return;
    pm_unpack(cursor->docs + 1, gaps.data, count - 1, width);
    uint64_t sum = first;
    for (uint32_t i = 1; i < count; i++) {
        sum += cursor->docs[i];
        cursor->docs[i] = (uint32_t)sum + i;
    }
    if (sum + count > cursor->doc_limit)
        pm_reader_fail(in);
}

PM_INLINE void read_freqs(pm_cursor *cursor, pm_reader *in)
{
    static const uint8_t one_bit[PM_PADDING] = {1};
    uint64_t header = pm_read_varint(in);
    if (cursor->size == 1) {
        cursor->freq_base = (uint32_t)(header >> 1) + 1;
        cursor->freq_width = 0;
        cursor->packed_freqs = one_bit;
        cursor->title_bits = header & 1 ? one_bit : NULL;
    } else {
        cursor->freq_base = 1;
        cursor->freq_width = (unsigned)(header >> 1);
        cursor->packed_freqs = read_packed(in, cursor->size, cursor->freq_width).data;
        cursor->title_bits = header & 1 ? read_packed(in, cursor->size, 1).data : NULL;
    }
}

PM_KERNEL static bool read_block(pm_cursor *cursor, uint32_t block)
{
    pm_reader in = pm_reader_of(cursor->blocks);
    pm_read_bytes(&in, pm_cursor_skip(cursor, block).docs_offset);
    uint64_t first =
        pm_read_varint(&in) + (block ? pm_cursor_block_last(cursor, block - 1) + 1 : 0);
    cursor->size = PM_MIN(cursor->term.doc_count - block * PM_BLOCK, PM_BLOCK);
    cursor->docs[0] = (uint32_t)first;
    if (cursor->size > 1)
        read_docs(cursor, &in, (uint32_t)first);
    read_freqs(cursor, &in);
    if (cursor->term.inlined.size)
        cursor->positions = pm_reader_rest(&in);
    return !in.failed && first < cursor->doc_limit &&
           cursor->docs[cursor->size - 1] < cursor->doc_limit;
}

bool pm_cursor_enter(pm_cursor *cursor, uint32_t block)
{
    bool entered =
        block < cursor->block_count && (read_block(cursor, block) || pm_part_damaged(cursor->part));
    cursor->block = entered ? block : cursor->block_count;
    cursor->size = entered ? cursor->size : 0;
    cursor->doc = entered ? cursor->docs[0] : PM_NO_DOC;
    cursor->at = 0;
    cursor->positions_ready = false;
    return entered;
}

static void prepare_positions(pm_cursor *cursor)
{
    const pm_term *term = &cursor->term;
    if (!cursor->positions.data)
        cursor->positions =
            pm_part_read(cursor->part, term->address + term->docs_size, term->positions_size);
    cursor->groups = pm_reader_of(cursor->positions);
    pm_read_bytes(&cursor->groups, pm_cursor_skip(cursor, cursor->block).positions_offset);
    cursor->group_end = 0;

    uint32_t *starts = cursor->position_starts;
    pm_unpack(starts + 1, cursor->packed_freqs, cursor->size, cursor->freq_width);
    uint32_t sum = starts[0] = 0;
    for (uint32_t i = 1, count = cursor->size, base = cursor->freq_base; i <= count; i++)
        starts[i] = sum += starts[i] + base;
    cursor->positions_ready = true;
}

static bool next_group(pm_cursor *cursor)
{
    uint32_t count = PM_MIN(cursor->position_starts[cursor->size] - cursor->group_end, PM_BLOCK);
    cursor->group_width = pm_read_bytes(&cursor->groups, 1).data[0];
    cursor->group = read_packed(&cursor->groups, count, cursor->group_width).data;
    if (cursor->groups.failed || count == 0)
        return pm_part_damaged(cursor->part);
    cursor->group_end += count;
    return true;
}

void pm_cursor_gaps(pm_cursor *cursor, uint32_t first, uint32_t count, uint32_t *gaps)
{
    if (!cursor->positions_ready)
        prepare_positions(cursor);
    uint32_t index = cursor->position_starts[cursor->at] + first;
    for (const uint32_t *end = gaps + count; gaps < end;) {
        while (index >= cursor->group_end) {
            if (!next_group(cursor)) {
                memset(gaps, 0, (size_t)(end - gaps) * sizeof *gaps);
                return;
            }
        }
        const uint8_t *group = cursor->group;
        unsigned width = cursor->group_width;
        uint32_t stop = PM_MIN(cursor->group_end, index + (uint32_t)(end - gaps));
        if (stop - index == PM_BLOCK) {
            pm_unpack(gaps, group, PM_BLOCK, width);
            gaps += PM_BLOCK;
            index = stop;
        }
        for (; index < stop; index++)
            *gaps++ = (uint32_t)pm_packed_get(group, index % PM_BLOCK, width);
    }
}

void pm_cursor_positions(pm_cursor *cursor, pm_buffer *positions)
{
    uint32_t count = pm_cursor_freq(cursor);
    positions->size = 0;
    uint32_t *out = pm_buffer_extend(positions, count * sizeof *out);
    if (!out)
        return;
    pm_cursor_gaps(cursor, 0, count, out);
    for (uint32_t i = 1; i < count; i++)
        out[i] += out[i - 1];
}
