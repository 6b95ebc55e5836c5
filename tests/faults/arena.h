/* The folders of a sweep, within the current one. Scenarios read "inputs", and work in the arena,
 * which starts each time as a copy of "base". */
#ifndef PM_TESTS_ARENA_H
#define PM_TESTS_ARENA_H

#include "base/buffer.h"

#define ARENA "arena"
#define LIBRARY ARENA "/lib"
#define OUTPUT ARENA "/output"

/* Ends the program if a call that the sweep itself relies on has failed. */
#define MUST(condition) ((condition) ? (void)0 : give_up(#condition))
_Noreturn void give_up(const char *what);

void arena_reset(void);

/* Whether `path`, from the folder `fd`, is in the arena; or if it is NULL, `fd` itself. */
bool arena_holds(int fd, const char *path);

/* Takes all but so many pages of the file system, which must be a small one. */
void arena_fill_disk(uint64_t free_pages);
void arena_free_disk(void);

void remove_tree(const char *path);

/* Replaces the contents with all of a file. */
void read_whole(pm_buffer *contents, int fd);

/* Visits the entries of a folder in byte order, each opened for reading. */
typedef void (*entry_visitor)(void *context, const char *name, int fd);
void visit_entries(int folder, entry_visitor visit, void *context);

bool is_folder(int fd);

/* These two make an entry in a folder. The first returns it, open. */
int make_folder(int parent, const char *name);
void make_file(int parent, const char *name, pm_slice contents);

#endif
