/* The commands that look a library over. */
#include "cli/cli.h"
#include "cli/output.h"

#include <inttypes.h>

enum { FIELDS_SHOWN = 40 };

static void put_balance(const pm_info *info)
{
    static const char bar[] = "##############################";
    uint64_t most = 1;
    for (size_t i = 0; i < info->partition_count; i++)
        most = info->partitions[i].records > most ? info->partitions[i].records : most;
    printf("partitions  %zu, by ", info->partition_count);
    put_on_one_line(stdout, info->distribute);
    if (info->records > 0 && info->partition_count > 1)
        printf("; the fullest holds %.2f times its share",
               (double)(most * info->partition_count) / (double)info->records);
    putchar('\n');
    for (size_t i = 0; i < info->partition_count; i++) {
        const pm_partition_info *p = &info->partitions[i];
        int length = (int)((p->records * (sizeof bar - 1) + most - 1) / most);
        printf("%10zu  %-*.*s  %s record%s, %s, %" PRIu64 " segment%s\n", i, (int)sizeof bar - 1,
               length, bar, count_text(p->records).text, plural(p->records),
               bytes_text((double)p->bytes).text, p->segments, plural(p->segments));
    }
}

static void put_info_text(const pm_info *info)
{
    printf("records     %s\n", count_text(info->records).text);
    printf("words       %s\n", count_text(info->words).text);
    printf("size        %s\n", bytes_text((double)info->bytes).text);
    printf("language    %s\n", info->language);
    fputs("fields      ", stdout);
    for (size_t i = 0; i < info->field_count && i < FIELDS_SHOWN; i++) {
        fputs(i ? ", " : "", stdout);
        put_on_one_line(stdout, info->fields[i]);
    }
    if (info->field_count > FIELDS_SHOWN)
        printf(" and %s more", count_text(info->field_count - FIELDS_SHOWN).text);
    printf("\nformat      %u, at commit %" PRIu64 "\n", info->format, info->commit);
    put_balance(info);
}

static void put_info_json(const pm_info *info)
{
    printf("{\"records\":%" PRIu64 ",\"words\":%" PRIu64 ",\"bytes\":%" PRIu64
           ",\"format\":%u,\"commit\":%" PRIu64 ",\"language\":",
           info->records, info->words, info->bytes, info->format, info->commit);
    put_json_string(stdout, info->language);
    fputs(",\"distribute\":", stdout);
    put_json_string(stdout, info->distribute);
    fputs(",\"fields\":[", stdout);
    for (size_t i = 0; i < info->field_count; i++) {
        fputs(i ? "," : "", stdout);
        put_json_string(stdout, info->fields[i]);
    }
    fputs("],\"partitions\":[", stdout);
    for (size_t i = 0; i < info->partition_count; i++) {
        const pm_partition_info *p = &info->partitions[i];
        printf("%s{\"records\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"segments\":%" PRIu64 "}",
               i ? "," : "", p->records, p->bytes, p->segments);
    }
    fputs("]}\n", stdout);
}

static void put_soundness(const pm_info *info)
{
    printf("ok: %s record%s, %s\n", count_text(info->records).text, plural(info->records),
           bytes_text((double)info->bytes).text);
}

static void say_problem(const char *problem, void *context)
{
    (void)context;
    say("%s", problem);
}

static int inspect(const char *path, bool checks, void (*put)(const pm_info *))
{
    pm_error err;
    pm_library *lib;
    pm_info *info = NULL;
    if (open_library(&lib, path, NULL, &err) == 0 &&
        (!checks || pm_library_check(lib, say_problem, NULL, &err) == 0))
        pm_library_info(&info, lib, &err);
    pm_library_close(lib);
    if (!info)
        return report_error(&err);
    put(info);
    if (info->word_rules_changed)
        say("%s: it was created with another version of ICU or of the stemmer; a few words may be "
            "found only after loading into a new library",
            path);
    pm_info_free(info);
    return STATUS_DONE;
}

int run_info(arguments *args)
{
    bool as_json = false;
    const option options[] = {{"--json", OPTION_FLAG, &as_json, NULL, "print one JSON object"}};
    parse_arguments(args, options, LENGTH(options));
    return inspect(args->words[0], false, as_json ? put_info_json : put_info_text);
}

int run_check(arguments *args)
{
    parse_arguments(args, NULL, 0);
    return inspect(args->words[0], true, put_soundness);
}
