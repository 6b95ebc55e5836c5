/* The one interface between a format and the loader. formats.c lists the readers.
 *
 * A document (a source, or a member of an archive) is opened once, and cut into portions by one
 * thread at a time, in order. Any number of threads then read its portions at once.
 *
 * Messages give the cause alone: the caller knows the name. PM_EINVAL or PM_ELIMIT from any of a
 * reader's functions refuses the whole document, as pm_refuse() does; other errors end the load.
 * Their `err` is never NULL.
 */
#ifndef PM_INPUT_READER_H
#define PM_INPUT_READER_H

#include "archive/expansion.h"
#include "input/content.h"
#include "input/draft.h"

#include <sched.h>
#include <stdatomic.h>

typedef struct pm_format pm_format;
typedef struct pm_reading pm_reading;

typedef struct {
    const pm_format *format;    /* NULL: tell from the name and the content */
    const char *encoding;       /* or NULL */
    const char *record_element; /* or NULL */
    pm_slice id_field;          /* as a key; or empty */
    const char *scratch;        /* the folder for temporary files */
    size_t portion_size;        /* to aim for in cutting */
    const cpu_set_t *cpus;      /* for child processes: those permitted before pinning; or NULL */
    pm_slice charset;           /* that a server gave for a page */
    size_t xml_part_size;       /* 0, except in tests */
    bool may_map;
    bool is_verbatim; /* rows are edits or classes: names stay, and null is an empty value */
    bool is_sample;   /* only the first record of each portion is wanted, and not all its text */
} pm_read_options;

typedef struct pm_document {
    const pm_read_options *options;
    const pm_format *format; /* NULL if it is skipped, or could not be opened */
    char *name;              /* PATH or PATH!MEMBER, in UTF-8 */
    pm_slice file_name;      /* without folders, and without the .gz of a compressed file */
    bool is_piped;           /* its name is then no id, and no title */
    pm_content content;
    void *state;             /* the reader's own: `state_size` bytes, zero at first */
    pm_expansion *expansion; /* that of the outermost, for whatever a reader expands */

    /* The rest is the feed's. */
    struct pm_document *container;
    struct pm_document *outermost; /* of which it holds a reference; NULL if it is that */
    unsigned depth;
    uint64_t first_number, portions;
    pm_expansion own_expansion;
    const char *skipped; /* why */
    pm_buffer notes;
    atomic_uint references;
} pm_document;

typedef struct {
    pm_document *document; /* shared: only a reader that does not cut may change it in reading */
    uint64_t index;        /* within the document */
    pm_slice bytes;        /* padded; from cut(), or else the whole document */
    pm_spool *carried;     /* empty when cut() gets it, and kept as it is until read() is done */

    /* The rest is the feed's. */
    uint64_t number;  /* within the source */
    uint64_t weight;  /* the bytes of the source that it accounts for */
    bool is_empty;    /* it stands only for a document that is empty, skipped or refused */
    pm_error failure; /* why that is refused; its code is otherwise 0 */
} pm_portion;

/* Where a record stands, and what the format says of it. */
typedef struct {
    uint64_t place; /* the reader's units before it in the portion; it must rise, within 32 bits */
    pm_slice id;    /* if empty, the draft's fields give one, or else its content does */
    bool is_whole;  /* it is the whole document, whose name is its id unless another is given */
    uint64_t time;  /* microseconds since 1970, if the newest record of an id wins; otherwise 0 */
    bool is_deletion;     /* it has an id and a time alone, and says that there is no such record */
    bool is_captured;     /* a web archive has named it */
    uint64_t flags;       /* more of PM_RECORD_* */
    const char *document; /* its name, which pm_emit() fills in */
} pm_origin;

typedef enum { PM_OPENED, PM_NOTED, PM_SKIPPED, PM_REJECTED, PM_REFUSED } pm_finding_kind;

typedef struct {
    pm_finding_kind kind;
    const char *name;  /* of the document */
    uint64_t place;    /* as in pm_origin */
    const char *where; /* the place in words; NULL to have it made from `place` */
    const char *text;
} pm_finding;

/* One thread's reading. Its owner sets the members down to `context`; the rest start as zero. */
struct pm_reading {
    int (*take)(pm_reading *reading, const pm_origin *origin, pm_error *err);
    void (*find)(pm_reading *reading, const pm_finding *finding);
    void *context;

    const pm_portion *portion;
    pm_draft draft; /* the record in hand; empty at first, and after pm_emit() or pm_reject() */
    void *worker;   /* the reader's own: `worker_size` bytes, zero at first, kept between calls */
    uint64_t units; /* the reader leaves here how many the portion has */

    uint64_t units_before;
    pm_buffer workers;
    pm_reading *inner; /* for a document within a record */
    bool has_failed;   /* in take() */
};

/* Sends the draft, whose texts are not needed afterwards. A failure is to be returned at once. */
int pm_emit(pm_reading *reading, pm_origin origin, pm_error *err);

/* Reports a unit that gives no record. `where` is such as "line 3, column 7", or NULL for the
 * reader's unit and the number of `place` within the document. */
void pm_reject(pm_reading *reading, uint64_t place, const char *where, const char *reason);

/* Ends a unit by the result of filling the draft: above 0 emits it, 0 is no record, and PM_EINVAL
 * or PM_ELIMIT rejects it with the reason in `err`. Returns 0, or an error to be returned at once.
 */
int pm_conclude(pm_reading *reading, pm_origin origin, int outcome, pm_error *err);

/* Rejects the whole document, from any portion: none of the records of this reading is kept, and
 * those that it gave before stay. Only the earliest refusal is reported. `where` may be NULL. */
void pm_refuse(pm_reading *reading, const char *where, const char *reason);

/* Tell the user what was guessed or passed over: the first in reading, the second in opening. */
void pm_note(pm_reading *reading, const char *text);
__attribute__((format(printf, 2, 3))) void pm_document_note(pm_document *document,
                                                            const char *format, ...);

/* Adds the file's name as the title, unless the draft has one. */
void pm_title_after_file(pm_reading *reading);

typedef enum {
    PM_UNLIKE,
    PM_LIKELY, /* unless the extension is another reader's */
    PM_CERTAIN
} pm_likeness;

enum {
    /* It decodes its own bytes. Others get UTF-8 if a byte-order mark or the options declare an
     * encoding, and never see the mark; see also pm_content_whole_text(). */
    PM_FORMAT_RAW = 1 << 0,
    /* It takes its bytes as they arrive. Others find all of them in `content.bytes`. */
    PM_FORMAT_STREAMS = 1 << 1,
    PM_FORMAT_TABLE = 1 << 2,   /* its rows can be edits */
    PM_FORMAT_ENCLOSES = 1 << 3 /* its records are documents; see enclosed.h */
};

/* A member of a container. */
typedef struct {
    pm_slice name;       /* any bytes; empty if the container only compresses one file */
    size_t size;         /* 0 if it is not known */
    const char *skipped; /* why it is not to be read; or NULL */
} pm_entry;

/* Any function may be NULL, but a reader has either read(), or enter() and pull(). */
struct pm_format {
    const char *name;       /* for --format */
    const char *extensions; /* in lower case, with spaces between; they serve as names too */
    const char *unit;       /* what a place counts, such as "line"; NULL for one record a file */
    unsigned traits;        /* PM_FORMAT_* */

    /* `head` is the document's start, decoded as for a reader that is not raw. */
    pm_likeness (*recognise)(const pm_document *document, pm_slice head);

    size_t state_size;
    int (*open)(pm_document *document, pm_error *err);
    void (*close)(void *state); /* whatever the result of open() */

    /* Sets the next portion's bytes, and may fill what it carries. Returns 1, 0 at the end, or an
     * error. Other threads wait for it. Without it, a document is one portion. */
    int (*cut)(pm_portion *portion, pm_error *err);

    size_t worker_size;
    int (*read)(pm_reading *reading, const pm_portion *portion, pm_error *err);
    void (*free_worker)(void *worker);

    /* Moves to the next member. Returns 1, 0 at the end, or an error. */
    int (*enter)(pm_entry *entry, pm_document *container, pm_error *err);
    pm_pull_fn pull; /* the bytes of that member; its context is the container */
};

#endif
