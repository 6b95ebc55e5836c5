/* Adds two records to a library, and searches it.
 *
 *     cc example.c $(pkg-config --cflags --libs pressmark) -o example && ./example hive
 */
#include <pressmark.h>
#include <stdio.h>

static int add_and_search(pm_library *lib, pm_error *err)
{
    const pm_value bees[] = {{.name = "title", .text = "Honey bees"},
                             {.name = "text", .text = "A bee dances to show the way."}};
    const pm_value wasps[] = {{.name = "title", .text = "Paper wasps"}};
    const pm_record records[] = {{"bees", bees, 2}, {"wasps", wasps, 1}};
    pm_hits *hits;
    if (pm_add(NULL, lib, records, 2, NULL, err) < 0 ||
        pm_search(&hits, lib, "dancing", NULL, err) < 0)
        return -1;
    for (size_t i = 0; i < pm_hits_size(hits); i++)
        printf("%s %.3f\n", pm_hits_id(hits, i), pm_hits_score(hits, i));
    pm_hits_free(hits);
    return 0;
}

int main(int argc, char **argv)
{
    pm_open_options options = PM_OPEN_OPTIONS_INIT;
    options.flags = PM_OPEN_CREATE;
    pm_library *lib;
    pm_error err;
    int rc = pm_library_open(&lib, argc > 1 ? argv[1] : "hive", &options, &err);
    if (rc == 0)
        rc = add_and_search(lib, &err);
    pm_library_close(lib);
    if (rc < 0)
        fprintf(stderr, "%s\n", err.message);
    return rc < 0;
}
