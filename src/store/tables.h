/* RocksDB's table files, where its C API falls short: the shim around its C++ one. */
#ifndef PM_STORE_TABLES_H
#define PM_STORE_TABLES_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* RocksDB keeps a descriptor for every table that it has mapped, and a library may have thousands.
 * With the setting "env=" and this name, it keeps only the mappings. */
#define PM_TABLES_ENV "PressmarkTables"

/* Makes that name known to RocksDB. Returns false if memory runs out. */
bool pm_tables_register(void);

/* When RocksDB fails to sync the MANIFEST for a table that it is ingesting, it deletes the table,
 * though the MANIFEST may name it after all; the database then never opens again. So this thread
 * spares every table while it ingests. The next writer to open deletes those that nothing names. */
void pm_tables_spare(bool spares);

/* RocksDB often does not say which table it could not open. This finds one that is at fault. */
bool pm_tables_find_unreadable(char *name, size_t size, const char *folder);

#ifdef __cplusplus
}
#endif

#endif
