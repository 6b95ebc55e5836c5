/* A library's folder, held in memory so that it can be laid out again and again. */
#ifndef PM_TESTS_FOLDER_H
#define PM_TESTS_FOLDER_H

#include "base/buffer.h"

typedef struct {
    char name[64]; /* within the folder */
    pm_buffer bytes;
} held_file;

typedef struct {
    held_file files[128]; /* by name */
    size_t count;
    uint64_t bytes;
} held_folder;

void read_whole_file(pm_buffer *bytes, const char *path);
void write_whole_file(const char *folder, const char *name, pm_slice bytes);

void hold_folder(held_folder *folder, const char *path);

/* Removes the files of a library, and leaves its folders. */
void empty_library(const char *path);

/* Replaces whatever library is at `path`. */
void lay_out_folder(const held_folder *folder, const char *path);

#endif
