#include "disk.h"

#include "arena.h"
#include "base/file.h"
#include "base/hash.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define SURVIVOR "survivor"
enum { NODE_LIMIT = 1024 };

/* The contents of a folder are its entries: each a sized name with its NUL, and a node's number. */
typedef struct {
    ino_t inode;
    int fd; /* also keeps the inode from being used again */
    pm_buffer durable;
} node;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_calling;
static node nodes[NODE_LIMIT]; /* the first is the arena */
static size_t node_count;
static unsynced_fate unsynced;
static uint64_t chance;

static void enter(void)
{
    pthread_mutex_lock(&mutex);
    is_calling = true;
}

static void leave(void)
{
    is_calling = false;
    pthread_mutex_unlock(&mutex);
}

bool disk_is_calling(void)
{
    return is_calling;
}

static node *node_of(int fd)
{
    struct stat status;
    MUST(fstat(fd, &status) == 0);
    for (node *known = nodes; known < nodes + node_count; known++) {
        if (known->inode == status.st_ino)
            return known;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    MUST(node_count < NODE_LIMIT);
    nodes[node_count] = (node){status.st_ino, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    return &nodes[node_count++];
}

static void list_entry(void *contents, const char *name, int fd)
{
    pm_write_sized(contents, pm_slice_at(name, strlen(name) + 1));
    pm_write_varint(contents, (uint64_t)(node_of(fd) - nodes));
}

static void read_node(pm_buffer *contents, const node *from)
{
    contents->size = 0;
    if (is_folder(from->fd))
        visit_entries(from->fd, list_entry, contents);
    else
        read_whole(contents, from->fd);
}

void disk_start(unsynced_fate fate, uint64_t seed)
{
    enter();
    unsynced = fate;
    chance = seed;
    int arena = open(ARENA, O_RDONLY | O_CLOEXEC);
    for (node *each = node_of(arena); each < nodes + node_count; each++)
        read_node(&each->durable, each);
    close(arena);
    leave();
}

void disk_stop(void)
{
    enter();
    for (; node_count > 0; node_count--) {
        close(nodes[node_count - 1].fd);
        pm_buffer_free(&nodes[node_count - 1].durable);
    }
    leave();
}

void disk_sync(int fd)
{
    enter();
    if (node_count > 0 && arena_holds(fd, NULL)) {
        node *synced = node_of(fd);
        read_node(&synced->durable, synced);
    }
    leave();
}

static size_t draw_below(size_t limit)
{
    chance = pm_hash_wide(pm_slice_of("draw"), chance).low;
    return chance % limit;
}

/* `present` is the caller's to free. */
static pm_slice surviving_contents(pm_buffer *present, const node *of)
{
    pm_slice durable = pm_buffer_slice(&of->durable);
    unsynced_fate fate = unsynced == SOME_LOST ? (unsynced_fate)draw_below(3) : unsynced;
    if (fate == ALL_LOST)
        return durable;
    read_node(present, of);
    /* A disk writes a sector whole or not at all. */
    enum { SECTOR = 512 };
    if (fate == SOME_LOST && !is_folder(of->fd) && present->size > durable.size &&
        pm_slice_starts(pm_buffer_slice(present), durable))
        present->size = PM_MAX(durable.size, draw_below(present->size) / SECTOR * SECTOR);
    return pm_buffer_slice(present);
}

static void write_survivor(int parent, const char *name, const node *of)
{
    pm_buffer present = {0};
    pm_slice contents = surviving_contents(&present, of);
    if (is_folder(of->fd)) {
        int folder = make_folder(parent, name);
        for (pm_reader in = pm_reader_of(contents); pm_reader_more(&in);) {
            const char *entry = (const char *)pm_read_sized(&in).data;
            write_survivor(folder, entry, &nodes[pm_read_varint(&in)]);
        }
        close(folder);
    } else {
        make_file(parent, name, contents);
    }
    pm_buffer_free(&present);
}

void disk_cut_power(void)
{
    enter();
    remove_tree(SURVIVOR);
    write_survivor(AT_FDCWD, SURVIVOR, &nodes[0]);
    leave();
}

void disk_reboot(void)
{
    remove_tree(ARENA);
    MUST(rename(SURVIVOR, ARENA) == 0);
}
