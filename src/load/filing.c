/* A round's part in classes: the one that its sources are filed under. */
#include "load/round.h"

static int find_least_loaded(uint32_t *partition, const pm_snapshot *library, pm_error *err)
{
    uint64_t bytes[PM_PARTITION_LIMIT] = {0};
    for (size_t i = 0; i < pm_snapshot_size(library); i++) {
        const pm_segment *segment = pm_snapshot_segment(library, i);
        bytes[segment->entry.partition] += pm_segment_bytes(segment);
    }
    int rc = pm_cluster_sum(bytes, library->manifest.partitions, library->cluster, err);
    *partition = pm_least_loaded(bytes, (unsigned)library->manifest.partitions);
    return rc;
}

int pm_round_prepare_class(pm_round *round, pm_error *err)
{
    const pm_load_state *load = round->load;
    const pm_snapshot *library = round->transaction.base;
    const char *code = load->options->class_code;
    bool is_by_class = pm_placement_is(&library->placement, "class");
    round->filed_under = PM_NO_CLASS;
    int rc = load->input->work == PM_LOADING || is_by_class
                 ? pm_snapshot_read_classes(&round->classes, library, err)
                 : 0;
    if (rc < 0 || !code)
        return rc;
    round->classes_changed =
        load->input->new_class || pm_class_find(&round->classes, pm_slice_of(code)) == PM_NO_CLASS;
    rc = pm_class_add_as(
        &round->filed_under, &round->classes,
        load->input->new_class ? load->input->new_class : &(pm_class){.code = code}, err);
    if (rc < 0 || !is_by_class || load->input->count == 0)
        return rc;
    uint32_t *owner = &pm_class_at(&round->classes, round->filed_under)->owner;
    round->classes_changed |= *owner >= library->manifest.partitions;
    return *owner < library->manifest.partitions ? 0 : find_least_loaded(owner, library, err);
}
