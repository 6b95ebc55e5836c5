/* One random piece of damage to one file of a library. */
#ifndef PM_TESTS_INJURY_H
#define PM_TESTS_INJURY_H

#include "folder.h"

typedef enum { FLIPPED, TRUNCATED, MISSING, INJURY_KINDS } injury_kind;

extern const char *const injury_names[INJURY_KINDS];

typedef struct {
    const held_file *file;
    injury_kind kind;
    size_t offset;
    uint8_t flipped_bits;
} injury;

injury draw_injury(const held_folder *folder);

/* Both change that one file of the library at `path`. */
void inflict_injury(const injury *harm, const char *path);
void heal_injury(const injury *harm, const char *path);

/* Whether a message leads a person to the damaged file: by its name, or by what it holds. */
bool names_injury(const injury *harm, const char *message);

#endif
