/* A library's folder: the marker that says what it is, its locks, and its scratch space. */
#ifndef PM_STORE_HOME_H
#define PM_STORE_HOME_H

#include "team/cluster.h"

#include <stdbool.h>

#define PM_MARKER_NAME "pressmark.library"
#define PM_DATABASE_NAME "db"
#define PM_LOG_NOTE_NAME "logs.note" /* only a finished library has one */
enum { PM_FORMAT_VERSION = 1 };

typedef enum { PM_ACCESS_READ, PM_ACCESS_WRITE, PM_ACCESS_CREATE } pm_access;

typedef struct {
    char *path; /* as given, for messages */
    char *absolute, *database, *scratch;
    int marker, writer_lock;
    uint64_t noted_commit; /* as of pm_home_read_note() */
    bool unfinished;       /* the marker is empty until the first commit is durable */
    pm_cluster *cluster;   /* if the folder holds only one rank's share of the library */
} pm_home;

/* Creates a library only where there is nothing, or an empty folder. Call pm_home_close() whatever
 * the result. */
int pm_home_open(pm_home *home, const char *path, pm_access access, pm_error *err);
void pm_home_close(pm_home *home);

/* Makes the folder a library, durably. */
int pm_home_finish(pm_home *home, pm_error *err);

/* Destroys the library at a path, if there is one, and leaves an empty folder. A crash leaves the
 * library, or an unfinished one. */
int pm_home_vacate(const char *path, pm_error *err);

/* As open(), for a name within the folder. */
int pm_home_open_file(const pm_home *home, const char *name, int flags);

/* Reports that a file within the folder "is missing", or whatever `what` says. */
int pm_home_fail_damaged(const pm_home *home, const char *name, const char *what, pm_error *err);

/* Each commit is noted in the marker too, once it is durable, so that a database which has been set
 * back is not taken for a sound one. Both are called within the gate. */
int pm_home_note_commit(const pm_home *home, uint64_t commit, pm_error *err);
int pm_home_read_note(pm_home *home, pm_error *err);

/* Whether another commit has been noted since, or another library now stands at the path. */
bool pm_home_has_changed(const pm_home *home);

/* RocksDB does not let a reader open while a writer changes the set of files, so readers pass the
 * gate together and a writer passes it alone. It works between handles, not between threads. */
void pm_home_enter_gate(const pm_home *home, bool alone);
void pm_home_leave_gate(const pm_home *home);

#endif
