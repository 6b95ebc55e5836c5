/* The scenarios that write. */
#include "arena.h"
#include "scenario.h"

#include <inttypes.h>

static void describe_remarks(FILE *out, const pm_remark *remarks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s, %s: %s\n", remarks[i].source, remarks[i].place, remarks[i].reason);
}

/* Takes a call's result and its report, which it frees. */
static int describe_load(const stage *on, int rc, pm_load_report **out)
{
    if (rc < 0)
        return rc;
    const pm_load_report *report = *out;
    const uint64_t counts[] = {report->added,      report->replaced,     report->unchanged,
                               report->duplicate,  report->rejected,     report->deleted,
                               report->absent,     report->moved,        report->removed,
                               report->files_read, report->files_skipped};
    describe_remarks(on->out, report->problems, report->problem_count);
    describe_remarks(on->out, report->notes, report->note_count);
    for (size_t i = 0; i < PM_LENGTH(counts); i++)
        fprintf(on->out, "%" PRIu64 " ", counts[i]);
    pm_load_report_free(*out);
    return 0;
}

static int load_with(const stage *on, pm_load_options options)
{
    pm_load_report *report;
    options.size = sizeof options;
    return describe_load(on, pm_load(&report, on->lib, &on->argument, 1, &options, on->err),
                         &report);
}

static int load(const stage *on)
{
    return load_with(on, (pm_load_options){0});
}

static int load_tightly(const stage *on)
{
    return load_with(on, (pm_load_options){.flags = PM_LOAD_MAP, .memory = 4 * PM_MIB});
}

static int load_elements(const stage *on)
{
    return load_with(on, (pm_load_options){.flags = PM_LOAD_REPLACE,
                                           .id_field = "Code",
                                           .id_prefix = "part:",
                                           .class_code = "parts",
                                           .record_element = "part"});
}

static int prune(const stage *on)
{
    return load_with(on, (pm_load_options){.flags = PM_LOAD_PRUNE});
}

static int open_and_load(const stage *on, const char *path, pm_open_options options)
{
    stage own = *on;
    options.size = sizeof options;
    options.threads = on->threads;
    int rc = pm_library_open(&own.lib, path, &options, on->err);
    if (rc == 0)
        rc = load(&own);
    pm_library_close(own.lib);
    return rc;
}

static int create(const stage *on)
{
    return open_and_load(
        on, OUTPUT,
        (pm_open_options){.flags = PM_OPEN_CREATE, .partitions = 2, .distribute = "range:year"});
}

static int reopen(const stage *on)
{
    return open_and_load(on, LIBRARY, (pm_open_options){.flags = PM_OPEN_WRITE});
}

static const pm_value new_values[] = {{"title", .text = "Œuvres of the Queen"},
                                      {"date", .text = "1911-02-03"},
                                      {"shelf", .text = ""}};

static int add(const stage *on)
{
    const pm_record records[] = {{"fresh", new_values, 2}, {NULL, new_values, 1}};
    pm_load_report *report;
    return describe_load(on, pm_add(&report, on->lib, records, 2, NULL, on->err), &report);
}

static int edit(const stage *on)
{
    const pm_record edits[] = {{"b2", new_values, 3}, {"unknown", new_values, 1}};
    pm_load_report *report;
    return describe_load(on, pm_edit(&report, on->lib, edits, 2, NULL, on->err), &report);
}

static int edit_from(const stage *on)
{
    pm_load_report *report;
    return describe_load(on, pm_edit_from(&report, on->lib, on->argument, NULL, on->err), &report);
}

static int delete_ids(const stage *on)
{
    static const char *const ids[] = {"b3", "unknown", "b11"};
    unsigned char found[PM_LENGTH(ids)];
    int rc = pm_delete(found, on->lib, ids, PM_LENGTH(ids), on->err);
    for (size_t i = 0; rc == 0 && i < PM_LENGTH(ids); i++)
        fprintf(on->out, "%d ", found[i]);
    return rc;
}

static int delete_hits(const stage *on)
{
    uint64_t count = 0;
    int rc = pm_delete_query(&count, on->lib, on->argument, NULL, on->err);
    fprintf(on->out, "%" PRIu64, count);
    return rc;
}

static int add_class(const stage *on)
{
    const pm_class added = {"moths", "Moths", "sci"};
    pm_load_report *report;
    return describe_load(
        on, pm_class_add(&report, on->lib, &added, &on->argument, 1, NULL, on->err), &report);
}

static int move_class(const stage *on)
{
    return pm_class_move(on->lib, "bio", "art", on->err);
}

static int remove_class(const stage *on)
{
    return pm_class_remove(on->lib, "bio", on->err);
}

static int import_classes(const stage *on)
{
    uint64_t count;
    int rc = pm_class_import(&count, on->lib, on->argument, NULL, on->err);
    fprintf(on->out, "%" PRIu64, count);
    return rc;
}

static int rebalance(const stage *on)
{
    return pm_rebalance(on->lib, on->argument, 3, NULL, on->err);
}

static int optimize(const stage *on)
{
    return pm_optimize(on->lib, on->err);
}

static int back_up(const stage *on)
{
    return pm_backup(on->lib, OUTPUT, on->err);
}

static void write_remark(const pm_remark *remark, void *out)
{
    describe_remarks(out, remark, 1);
}

static int pack_or_unpack(const stage *on, bool packs)
{
    pm_pack_options options = {sizeof options, PM_PACK_FORCE, on->threads, write_remark, on->out};
    pm_pack_report *report;
    int rc = packs ? pm_pack_files(&report, OUTPUT, &on->argument, 1, &options, on->err)
                   : pm_unpack_files(&report, on->argument, OUTPUT, &options, on->err);
    if (rc == 0)
        fprintf(on->out, "%" PRIu64 " files, %" PRIu64 " bytes", report->files, report->bytes);
    pm_pack_report_free(report);
    return rc;
}

static int pack(const stage *on)
{
    return pack_or_unpack(on, true);
}

static int unpack(const stage *on)
{
    return pack_or_unpack(on, false);
}

#define CHANGE(name, act, argument)                                                                \
    {                                                                                              \
        name, act, argument, .observe = observe_library, .access = WRITES_LIBRARY                  \
    }

const scenario changes[] = {
    {"create", create, "inputs/few.jsonl", .observe = observe_new_library, .access = OPENS_NOTHING},
    {"reopen", reopen, "inputs/few.jsonl", .observe = observe_library, .access = OPENS_NOTHING},
    CHANGE("load-tables", load, "inputs/tables"),
    CHANGE("load-catalogues", load, "inputs/catalogues"),
    CHANGE("load-citations", load, "inputs/citations"),
    CHANGE("load-texts", load, "inputs/texts"),
    CHANGE("load-documents", load, "inputs/documents"),
    CHANGE("load-pdf", load, "inputs/pdf"),
    CHANGE("load-containers", load, "inputs/containers"),
    CHANGE("load-elements", load_elements, "inputs/parts.xml"),
    CHANGE("load-large", load_tightly, "inputs/large"),
    CHANGE("reload", load, "inputs/changed"),
    CHANGE("prune", prune, "inputs/thinned"),
    CHANGE("add", add, NULL),
    CHANGE("edit", edit, NULL),
    CHANGE("edit-from", edit_from, "inputs/edits.csv"),
    CHANGE("delete", delete_ids, NULL),
    CHANGE("delete-query", delete_hits, "wasps year:1900..1915"),
    CHANGE("class-add", add_class, "inputs/few.jsonl"),
    CHANGE("class-move", move_class, NULL),
    CHANGE("class-remove", remove_class, NULL),
    CHANGE("class-import-csv", import_classes, "inputs/classes.csv"),
    CHANGE("class-import-json", import_classes, "inputs/classes.json"),
    CHANGE("rebalance", rebalance, "hilbert:year,pages"),
    CHANGE("rebalance-by-class", rebalance, "class"),
    CHANGE("optimize", optimize, NULL),
    {"backup", back_up, .observe = observe_new_library, .access = READS_LIBRARY},
    {"pack", pack, "inputs/texts", .observe = observe_archive, .access = OPENS_NOTHING},
    {"unpack", unpack, "inputs/containers/files.seq", .observe = observe_files, .traits = PIECEMEAL,
     .access = OPENS_NOTHING},
    {0},
};
