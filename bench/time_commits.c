/* Many small commits: time_commits LIB COUNT
 *
 * Adds a record with each. Prints the seconds of every tenth of them.
 */
#include "bench.h"

int main(int argc, char **argv)
{
    pm_open_options options = {sizeof options, .flags = PM_OPEN_CREATE};
    pm_library *lib;
    require(argc == 3 && pm_library_open(&lib, argv[1], &options, &failure) == 0);
    long tenth = strtol(argv[2], NULL, 10) / 10;
    for (long number = 0; number < 10 * tenth;) {
        int64_t began = nanoseconds();
        for (long end = number + tenth; number < end; number++) {
            char id[32];
            char text[96];
            snprintf(id, sizeof id, "r%ld", number);
            snprintf(text, sizeof text, "row %ld of the ledger, on shelf s%ld", number,
                     number % 97);
            pm_record record = {id, &(pm_value){"text", .text = text}, 1};
            require(pm_add(NULL, lib, &record, 1, NULL, &failure) == 0);
        }
        printf("%f\n", (double)(nanoseconds() - began) / 1e9);
    }
    pm_library_close(lib);
    return 0;
}
