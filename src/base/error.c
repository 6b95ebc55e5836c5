#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void pm_error_set(pm_error *err, int code, const char *format, ...)
{
    if (!err)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->code = code;
}

int pm_fail_system(pm_error *err, const char *path, const char *action)
{
    char cause[128];
    int code = errno == ENOENT ? PM_ENOTFOUND : errno == ENOMEM ? PM_ENOMEM : PM_EIO;
    return pm_fail(err, code, "%s%scannot %s: %s", path ? path : "", path ? ": " : "", action,
                   strerror_r(errno, cause, sizeof cause));
}

int pm_error_forward(pm_error *err, const pm_error *kept)
{
    if (err && kept->code < 0)
        *err = *kept;
    return kept->code;
}
