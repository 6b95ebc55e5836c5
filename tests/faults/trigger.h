/* Chooses the call that a fault strikes. allocations.c and file_calls.c ask at every call. */
#ifndef PM_TESTS_TRIGGER_H
#define PM_TESTS_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_NONE,
    FAULT_MEMORY,    /* an allocation of ours fails */
    FAULT_DEVICE,    /* a call on a file of the arena fails, with EIO */
    FAULT_SPACE,     /* one that needs room fails, with ENOSPC */
    FAULT_POWER_CUT, /* before such a call, the disk is copied as a power cut would leave it */
    FAULT_FULL_DISK  /* the disk really fills, and the point is the number of free pages */
} fault_kind;

#define NEVER UINT64_MAX

/* Strikes the call with this number, from 0, and if the fault `persists` every later one too. */
void trigger_arm(fault_kind kind, uint64_t point, bool persists);
void trigger_disarm(void);
fault_kind trigger_kind(void);

/* Counts a call that is open to this kind of fault, and says whether it is struck. */
bool trigger_strikes(fault_kind kind);

/* These three tell of the last arming. */
uint64_t trigger_calls(void);
bool trigger_has_struck(void);
void trigger_print_stack(void); /* of the first call that was struck, for addr2line */

/* What the engine has mapped and not unmapped. */
int64_t mapped_bytes(void);

#endif
