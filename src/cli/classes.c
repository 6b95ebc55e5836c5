/* The commands that start with `class`. */
#include "cli/load.h"
#include "cli/load_report.h"
#include "cli/output.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

int run_class_add(arguments *args)
{
    load_request request;
    pm_class added = {0};
    const option own[] = {
        {"--parent", OPTION_TEXT, &added.parent, "CODE", "the class that it lies under (none)"},
        {"--name", OPTION_TEXT, &added.name, "TEXT",
         "what it is called; this also renames a class"},
    };
    parse_load_arguments(args, &request, ~0U, own, LENGTH(own));
    request.options.class_code = added.code = args->words[1];
    size_t count = args->count - 2;
    pm_library *lib;
    int status = begin_loading(&lib, args, &request, added.parent ? PM_OPEN_WRITE : PM_OPEN_CREATE,
                               operands_from(args, 2), count);
    if (status != STATUS_DONE)
        return status;
    pm_error err;
    pm_load_report *report = NULL;
    int rc = pm_class_add(count || request.as_json ? &report : NULL, lib, &added,
                          operands_from(args, 2), count, &request.options, &err);
    return conclude(end_loading(lib, &request, rc, &err), report, &request, say_load_report);
}

int run_class_move(arguments *args)
{
    const char *parent = NULL;
    bool to_top = false;
    const option options[] = {
        {"--parent", OPTION_TEXT, &parent, "CODE", "the class to put it under"},
        {"--top", OPTION_FLAG, &to_top, NULL, "put it under none"},
    };
    parse_arguments(args, options, LENGTH(options));
    if ((parent != NULL) + to_top + (args->count == 3) != 1)
        return usage_error(args, "give either --parent CODE or --top");
    parent = args->count == 3 ? args->words[2] : parent;
    pm_error err;
    pm_library *lib = open_for_writing(args, &err);
    return close_after(
        lib,
        lib && pm_class_move(lib, args->words[1], parent && *parent ? parent : NULL, &err) == 0,
        &err);
}

int run_class_remove(arguments *args)
{
    parse_arguments(args, NULL, 0);
    pm_error err;
    pm_library *lib = open_for_writing(args, &err);
    return close_after(lib, lib && pm_class_remove(lib, args->words[1], &err) == 0, &err);
}

int run_class_import(arguments *args)
{
    load_request request;
    const char *encoding = NULL, *language = NULL;
    const option own[] = {
        {"--encoding", OPTION_TEXT, &encoding, "NAME", "of the file (UTF-8, or detected)"},
        {"--language", OPTION_TEXT, &language, "NAME",
         "of the library, if this creates it (english)"},
    };
    parse_load_arguments(args, &request, TAKES_PLACEMENT, own, LENGTH(own));
    request.options.encoding = encoding;
    request.open.language = language;
    pm_library *lib;
    int status = begin_loading(&lib, args, &request, PM_OPEN_CREATE, operands_from(args, 1), 1);
    if (status != STATUS_DONE)
        return status;
    pm_error err;
    uint64_t count;
    status = end_loading(
        lib, &request, pm_class_import(&count, lib, args->words[1], &request.options, &err), &err);
    if (status == STATUS_DONE)
        fprintf(stderr, "%s class%s imported\n", count_text(count).text, count == 1 ? "" : "es");
    return status;
}

static void put_class_text(const pm_class_entry *entry, unsigned level)
{
    printf("%10s  %*s", count_text(entry->records).text, 2 * (int)level, "");
    put_on_one_line(stdout, entry->identity.code);
    fputs(*entry->identity.name ? "  " : entry->is_in_tree ? "" : "  (not in the tree)", stdout);
    put_on_one_line(stdout, entry->identity.name);
    putchar('\n');
}

static void put_class_json(const pm_class_entry *entry)
{
    fputs("{\"code\":", stdout);
    put_json_string(stdout, entry->identity.code);
    fputs(",\"name\":", stdout);
    put_json_string(stdout, entry->identity.name);
    fputs(entry->identity.parent ? ",\"parent\":" : ",\"parent\":null", stdout);
    if (entry->identity.parent)
        put_json_string(stdout, entry->identity.parent);
    printf(",\"depth\":%u,\"records\":%" PRIu64 ",\"in_tree\":%s}\n", entry->depth, entry->records,
           entry->is_in_tree ? "true" : "false");
}

typedef struct {
    const char *root; /* or NULL */
    unsigned levels;
    bool only_used, as_json;
} listing;

static int put_classes(const pm_classes *classes, const listing *l)
{
    const pm_class_entry *first = classes->entries;
    const pm_class_entry *end = first + classes->count;
    while (l->root && first < end && strcasecmp(first->identity.code, l->root) != 0)
        first++;
    if (l->root && first == end) {
        say("the library has no class '%s'", l->root);
        return STATUS_FAILED;
    }
    for (const pm_class_entry *entry = first;
         entry < end && !(l->root && entry > first && entry->depth <= first->depth); entry++) {
        unsigned level = entry->depth - first->depth;
        if ((l->levels && level >= l->levels) || (l->only_used && entry->records == 0))
            continue;
        if (l->as_json)
            put_class_json(entry);
        else
            put_class_text(entry, level);
    }
    if (!l->root && !l->as_json && classes->unfiled > 0)
        printf("%10s  (no class)\n", count_text(classes->unfiled).text);
    return STATUS_DONE;
}

int run_class_list(arguments *args)
{
    listing l = {0};
    const option options[] = {
        {"--depth", OPTION_POSITIVE, &l.levels, "N", "how many levels (all)"},
        {"--used", OPTION_FLAG, &l.only_used, NULL, "only the classes that hold records"},
        {"--json", OPTION_FLAG, &l.as_json, NULL, "print a JSON object for each class"},
    };
    parse_arguments(args, options, LENGTH(options));
    l.root = args->count > 1 ? args->words[1] : NULL;
    pm_error err;
    pm_library *lib;
    pm_classes *classes = NULL;
    bool done = open_library(&lib, args->words[0], NULL, &err) == 0 &&
                pm_class_list(&classes, lib, &err) == 0;
    int status = close_after(lib, done, &err);
    if (classes)
        status = put_classes(classes, &l);
    pm_classes_free(classes);
    return status;
}
