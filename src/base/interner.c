#include "base/interner.h"

#include "base/hash.h"

typedef struct {
    uint32_t hash;
    uint32_t number_plus_one; /* 0: empty */
} slot;

pm_slice pm_interner_string(const pm_interner *interner, uint32_t number)
{
    const size_t *ends = PM_ITEMS(size_t, &interner->ends);
    size_t start = number ? ends[number - 1] : 0;
    return pm_slice_at(interner->text.data + start, ends[number] - start);
}

/* The slot that holds the string, or the empty one where it belongs. */
static slot *probe(const pm_interner *interner, pm_slice string, uint32_t hash)
{
    slot *slots = PM_ITEMS(slot, &interner->slots);
    size_t mask = PM_COUNT(slot, &interner->slots) - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        if (!slots[i].number_plus_one ||
            (slots[i].hash == hash &&
             pm_slice_equal(string, pm_interner_string(interner, slots[i].number_plus_one - 1))))
            return &slots[i];
    }
}

static bool grow(pm_interner *interner)
{
    size_t old_count = PM_COUNT(slot, &interner->slots);
    size_t count = PM_MAX(2 * old_count, 16);
    pm_buffer larger = {0};
    slot *slots = pm_buffer_zeroed(&larger, count * sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < old_count; i++) {
        slot moved = PM_ITEMS(slot, &interner->slots)[i];
        if (!moved.number_plus_one)
            continue;
        size_t to = moved.hash & (count - 1);
        while (slots[to].number_plus_one)
            to = (to + 1) & (count - 1);
        slots[to] = moved;
    }
    pm_buffer_free(&interner->slots);
    interner->slots = larger;
    return true;
}

uint32_t pm_intern(pm_interner *interner, pm_slice string)
{
    uint32_t count = pm_interner_count(interner);
    if (count >= PM_COUNT(slot, &interner->slots) / 2 && !grow(interner))
        return PM_NOT_INTERNED;
    uint32_t hash = (uint32_t)pm_hash(string);
    slot *found = probe(interner, string, hash);
    if (!found->number_plus_one) {
        if (!pm_buffer_reserve(&interner->text, string.size) ||
            !pm_buffer_reserve(&interner->ends, sizeof(size_t)))
            return PM_NOT_INTERNED;
        pm_write_bytes(&interner->text, string);
        PM_PUSH(size_t, &interner->ends, interner->text.size);
        *found = (slot){hash, count + 1};
    }
    return found->number_plus_one - 1;
}

uint32_t pm_interner_find(const pm_interner *interner, pm_slice string)
{
    if (!interner->slots.size)
        return PM_NOT_INTERNED;
    return probe(interner, string, (uint32_t)pm_hash(string))->number_plus_one - 1;
}

void pm_interner_clear(pm_interner *interner)
{
    if (interner->ends.size)
        memset(interner->slots.data, 0, interner->slots.size);
    interner->text.size = interner->ends.size = 0;
}

void pm_interner_free(pm_interner *interner)
{
    pm_buffer_free(&interner->text);
    pm_buffer_free(&interner->ends);
    pm_buffer_free(&interner->slots);
}
