#include "load/placer.h"

static const pm_placement *placement_of(const pm_placer *placer)
{
    return &placer->round->transaction.base->placement;
}

static pm_slice placed_value(const pm_placer *placer, const pm_draft *draft, pm_slice id,
                             unsigned field)
{
    pm_slice key = pm_placed_field_key(placement_of(placer), field);
    if (pm_slice_equal(key, pm_slice_of("id")))
        return id;
    const pm_draft_value *value = pm_draft_first(draft, key);
    return value ? value->text : pm_slice_of(NULL);
}

pm_slice pm_placer_key(pm_placer *placer, const pm_draft *draft, pm_slice id, unsigned field)
{
    pm_slice value = placed_value(placer, draft, id, field);
    placer->key.size = 0;
    if (pm_placement_is(placement_of(placer), "class")) {
        uint32_t number = pm_class_of(&placer->round->classes, value);
        pm_write_bytes(&placer->key, number == PM_NO_CLASS
                                         ? pm_slice_trim(value)
                                         : pm_class_code(&placer->round->classes, number));
    } else if (value.size > 0) {
        pm_write_placement_key(&placer->key, &placer->folder, placement_of(placer), field, value);
    }
    return pm_buffer_slice(&placer->key);
}

static unsigned ask_strategy(pm_placer *placer, const pm_draft *draft, pm_slice id,
                             uint32_t filed_under)
{
    const pm_placement *placement = placement_of(placer);
    const pm_class_tree *classes = &placer->round->classes;
    pm_spot spot = {.hash = pm_id_hash(id), .owner = PM_NO_OWNER, .number = placer->number++};
    if (placement->strategy->intervals) {
        for (unsigned i = 0; i < placement->field_count; i++) {
            if (placement->fields[i].intervals > 1)
                spot.cell[i] = pm_placement_choose_interval(
                    placement, i, pm_placer_key(placer, draft, id, i), spot.hash);
        }
    } else if (placement->field_count > 0 && !placement->is_by_id) {
        pm_slice key = pm_placer_key(placer, draft, id, 0);
        spot.hash = key.size ? pm_id_hash(key) : spot.hash;
        uint32_t number = filed_under != PM_NO_CLASS ? filed_under : pm_class_find(classes, key);
        spot.owner = number != PM_NO_CLASS ? pm_class_at(classes, number)->owner : PM_NO_OWNER;
    }
    return placement->strategy->owner(placement, &spot);
}

/* The parts of a document are searched and deleted together, so they stay on one rank. */
unsigned pm_placer_choose(pm_placer *placer, const pm_draft *draft, const pm_record_head *head,
                          uint32_t filed_under)
{
    const pm_manifest *manifest = &placer->round->transaction.base->manifest;
    unsigned partition = ask_strategy(placer, draft, head->id, filed_under);
    if (!(head->flags & (PM_RECORD_FIRST_PART | PM_RECORD_LATER_PART)))
        return partition;
    pm_slice first = head->flags & PM_RECORD_LATER_PART ? pm_first_part_id(head->id) : head->id;
    unsigned home = pm_place_by_hash(pm_id_hash(first), (unsigned)manifest->partitions);
    return pm_partition_within(manifest, pm_rank_of_partition(manifest, home), partition);
}

void pm_placer_free(pm_placer *placer)
{
    pm_folder_free(&placer->folder);
    pm_buffer_free(&placer->key);
}
