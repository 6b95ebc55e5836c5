#include "library/library.h"
#include "text/stemmer.h"

#include <stdlib.h>

static int measure_partitions(pm_partition_info *partitions, const pm_snapshot *snapshot,
                              pm_error *err)
{
    for (size_t i = 0; i < pm_snapshot_size(snapshot); i++) {
        const pm_segment *segment = pm_snapshot_segment(snapshot, i);
        pm_partition_info *partition = &partitions[segment->entry.partition];
        partition->records += segment->entry.live.records;
        partition->bytes += pm_segment_bytes(segment);
        partition->segments++;
    }
    enum { NUMBERS = sizeof *partitions / sizeof(uint64_t) };
    return pm_cluster_sum((uint64_t *)partitions, NUMBERS * snapshot->manifest.partitions,
                          snapshot->cluster, err);
}

static pm_info *describe(const pm_snapshot *snapshot, const pm_interner *fields,
                         const pm_partition_info *measured)
{
    const pm_manifest *manifest = &snapshot->manifest;
    size_t field_count = pm_interner_count(fields);
    pm_info *info = calloc(1, sizeof *info + manifest->partitions * sizeof(pm_partition_info) +
                                  field_count * (sizeof(char *) + 1) + fields->text.size +
                                  (size_t)2 * PM_SETTING_SIZE);
    if (!info)
        return NULL;
    pm_partition_info *partitions = (pm_partition_info *)(info + 1);
    const char **names = (const char **)(partitions + manifest->partitions);
    char *strings = (char *)(names + field_count);
    *info = (pm_info){.records = snapshot->whole.records,
                      .words = snapshot->whole.words,
                      .commit = manifest->commit,
                      .format = PM_FORMAT_VERSION,
                      .partitions = partitions,
                      .partition_count = manifest->partitions,
                      .fields = names,
                      .field_count = field_count};
    info->language = pm_copy_string(&strings, pm_slice_of(manifest->language));
    info->distribute = pm_copy_string(&strings, pm_slice_of(manifest->placement));
    for (uint32_t i = 0; i < field_count; i++)
        names[i] = pm_copy_string(&strings, pm_interner_string(fields, i));
    qsort(names, field_count, sizeof *names, pm_compare_strings);
    for (size_t i = 0; i < manifest->partitions; i++)
        info->bytes += (partitions[i] = measured[i]).bytes;
    return info;
}

int pm_library_info(pm_info **out, pm_library *lib, pm_error *err)
{
    *out = NULL;
    pm_snapshot *snapshot = pm_library_snapshot(lib);
    const pm_manifest *manifest = &snapshot->manifest;
    pm_interner fields = {0};
    uint64_t fingerprint;
    int rc = pm_stemmer_fingerprint(&fingerprint, manifest->language, err);
    if (rc == 0)
        rc = pm_snapshot_list_fields(&fields, snapshot) ? pm_snapshot_status(snapshot, err)
                                                        : pm_fail_memory(err);
    pm_partition_info partitions[PM_PARTITION_LIMIT] = {0};
    if (rc == 0)
        rc = measure_partitions(partitions, snapshot, err);
    if ((rc = pm_cluster_conclude(lib->cluster, rc, err)) == 0 &&
        !(*out = describe(snapshot, &fields, partitions)))
        rc = pm_fail_memory(err);
    if (rc == 0)
        (*out)->word_rules_changed = fingerprint != manifest->stemmer_fingerprint ||
                                     pm_unicode_version() != manifest->unicode_version;
    pm_interner_free(&fields);
    pm_snapshot_release(snapshot);
    return rc;
}

void pm_info_free(pm_info *info)
{
    free(info);
}
