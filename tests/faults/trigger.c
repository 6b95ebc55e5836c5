#include "trigger.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <unistd.h>

enum { STACK_LIMIT = 16 };

static _Atomic fault_kind armed;
static uint64_t first_struck, last_struck;
static _Atomic uint64_t calls;
static void *stack[STACK_LIMIT];
static int stack_size;

void trigger_arm(fault_kind kind, uint64_t point, bool persists)
{
    first_struck = point;
    last_struck = persists ? NEVER : point;
    calls = 0;
    stack_size = 0;
    armed = kind;
}

void trigger_disarm(void)
{
    armed = FAULT_NONE;
}

fault_kind trigger_kind(void)
{
    return armed;
}

bool trigger_strikes(fault_kind kind)
{
    if (kind != armed)
        return false;
    uint64_t call = calls++;
    if (call == first_struck)
        stack_size = backtrace(stack, STACK_LIMIT);
    return call >= first_struck && call <= last_struck;
}

uint64_t trigger_calls(void)
{
    return calls;
}

bool trigger_has_struck(void)
{
    return calls > first_struck;
}

void trigger_print_stack(void)
{
    backtrace_symbols_fd(stack, stack_size, STDOUT_FILENO);
}
