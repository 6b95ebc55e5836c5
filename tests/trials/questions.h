/* A question for each way of reading the library that specimen.py is loaded into. */
#ifndef PM_TESTS_QUESTIONS_H
#define PM_TESTS_QUESTIONS_H

#include "base/buffer.h"
#include "pressmark.h"

extern const size_t question_count;

const char *question_text(size_t number);

/* Appends all that the library says, even if it then fails. */
int ask_question(pm_buffer *answer, pm_library *lib, size_t number, pm_error *err);

#endif
