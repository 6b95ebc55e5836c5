#include "injury.h"

#include "trial.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

const char *const injury_names[INJURY_KINDS] = {"flipped", "truncated", "missing"};

static bool is_table(const held_file *file)
{
    return strstr(file->name, ".sst") != NULL;
}

/* Nearly every byte is in a part, and nearly every risk is elsewhere. So a file is drawn by its
 * size, or evenly, or from those that are no tables. */
static const held_file *draw_file(const held_folder *folder)
{
    const held_file *file = folder->files;
    uint64_t way = draw_below(3);
    if (way == 0) {
        for (uint64_t at = draw_below(folder->bytes); at >= file->bytes.size; file++)
            at -= file->bytes.size;
        return file;
    }
    do
        file = &folder->files[draw_below(folder->count)];
    while (way == 1 && (is_table(file) || file->bytes.size == 0));
    return file;
}

/* A table ends with its index and its footer, and a log with its last commit. */
static size_t draw_offset(size_t size)
{
    const size_t tails[] = {size, size, size, PM_MIN(size, 1500), PM_MIN(size, 64)};
    return size - PM_MIN(size, 1 + draw_below(tails[draw_below(PM_LENGTH(tails))]));
}

injury draw_injury(const held_folder *folder)
{
    injury harm = {.file = draw_file(folder)};
    size_t size = harm.file->bytes.size;
    uint64_t percent = draw_below(100);
    harm.kind = size == 0 || percent < 5 ? MISSING : percent < 25 ? TRUNCATED : FLIPPED;
    harm.offset = percent < 8 ? 0 : draw_offset(size);
    harm.flipped_bits = (uint8_t)(draw_below(2) ? 1U << draw_below(8) : 1 + draw_below(255));
    return harm;
}

void inflict_injury(const injury *harm, const char *path)
{
    if (harm->kind == MISSING) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s/%s", path, harm->file->name);
        unlink(name);
        return;
    }
    pm_buffer bytes = {0};
    pm_write_bytes(&bytes, pm_buffer_slice(&harm->file->bytes));
    if (harm->kind == TRUNCATED)
        bytes.size = harm->offset;
    else if (bytes.data)
        bytes.data[harm->offset] ^= harm->flipped_bits;
    write_whole_file(path, harm->file->name, pm_buffer_slice(&bytes));
    pm_buffer_free(&bytes);
}

void heal_injury(const injury *harm, const char *path)
{
    write_whole_file(path, harm->file->name, pm_buffer_slice(&harm->file->bytes));
}

/* The number of the part that a file holds, or 0. A table starts with three sizes and its first
 * key, to which RocksDB adds 8 bytes. */
static uint64_t part_in(const held_file *file)
{
    enum { PART_KEY_SIZE = 12 + 8 };
    pm_reader in = pm_reader_of(pm_buffer_slice(&file->bytes));
    uint64_t shared, key_size, value_size;
    PM_READ_VARINTS(&in, &shared, &key_size, &value_size);
    uint64_t part = __builtin_bswap64(pm_read_u64(&in));
    return is_table(file) && key_size == PART_KEY_SIZE && part <= UINT32_MAX ? part : 0;
}

bool names_injury(const injury *harm, const char *message)
{
    const char *slash = strrchr(harm->file->name, '/');
    if (strstr(message, slash ? slash + 1 : harm->file->name))
        return true;
    /* For some faults of a table's footer, RocksDB does not say whose it is. */
    if (strstr(harm->file->name, ".sst") && strstr(message, "a table in db/ cannot be opened"))
        return true;
    char part[32];
    snprintf(part, sizeof part, "part %" PRIu64 ":", part_in(harm->file));
    return strstr(message, part) != NULL;
}
