/* Hadoop's SequenceFiles: each value is a file, and its key the name. */
#include "archive/sequence.h"
#include "input/enclosed.h"
#include "input/formats.h"

#include <inttypes.h>

typedef struct {
    pm_sequence_header header;
    size_t next;
    _Atomic uint64_t records, bytes_read;
    atomic_bool is_damaged;
} sequence_file;

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)head;
    return pm_sequence_is_file(document->content.bytes) ? PM_CERTAIN : PM_UNLIKE;
}

static int open_file(pm_document *document, pm_error *err)
{
    sequence_file *file = document->state;
    int rc = pm_sequence_read_header(&file->header, document->content.bytes, err);
    file->bytes_read = file->next = file->header.size;
    return rc;
}

/* Even a file without records has a portion, in which the lack of them can be noticed. */
static int cut_records(pm_portion *portion, pm_error *err)
{
    (void)err;
    sequence_file *file = portion->document->state;
    pm_slice bytes = portion->document->content.bytes;
    size_t wanted = PM_MIN(file->next + portion->document->options->portion_size + 1, bytes.size);
    size_t end = pm_sequence_next_mark(&file->header, bytes, wanted);
    portion->bytes = pm_slice_at(bytes.data + file->next, end - file->next);
    file->next = end;
    return portion->bytes.size > 0 || portion->index == 0;
}

/* Whichever portion is read last knows how many records there were. */
static void check_count(pm_reading *reading, sequence_file *file, const pm_portion *portion)
{
    size_t size = portion->document->content.bytes.size;
    if (atomic_fetch_add(&file->bytes_read, portion->bytes.size) + portion->bytes.size < size ||
        file->is_damaged || file->records >= file->header.promised_records)
        return;
    pm_error why;
    pm_error_set(&why, PM_EINVAL, "it is cut short, after %" PRIu64 " of its %" PRIu64 " files",
                 (uint64_t)file->records, file->header.promised_records);
    pm_reject_at_byte(reading, size, &why);
}

static int read_records(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    sequence_file *file = portion->document->state;
    pm_slice bytes = portion->document->content.bytes;
    size_t start = (size_t)(portion->bytes.data - bytes.data);
    pm_sequence_reader *records = reading->worker;
    pm_expansion *account = records->decompressor.account = portion->document->expansion;
    pm_sequence_start(records, &file->header, bytes, start, start + portion->bytes.size);
    pm_read_options options = *portion->document->options;
    options.format = options.format == &pm_sequence_format ? NULL : options.format;
    pm_sequence_record record;
    uint64_t count = 0;
    int rc;
    while ((rc = pm_sequence_next(&record, records, err)) != 0 && rc != PM_ENOMEM) {
        if (pm_expansion_add(account, 0, err) < 0)
            return PM_ELIMIT;
        count++;
        pm_enclosed packed = {record.key, record.value, .options = &options};
        if (rc < 0) {
            file->is_damaged = true;
            pm_reject_at_byte(reading, record.offset, err);
        } else if ((rc = pm_read_enclosed(reading, &packed, err)) < 0) {
            break;
        }
    }
    file->records += count;
    if (rc == 0 && (rc = pm_expansion_add(account, 0, err)) == 0)
        check_count(reading, file, portion);
    return rc;
}

static void free_sequence_reader(void *worker)
{
    pm_sequence_reader_free(worker);
}

const pm_format pm_sequence_format = {.name = "sequencefile",
                                      .unit = "record",
                                      .traits = PM_FORMAT_RAW | PM_FORMAT_ENCLOSES,
                                      .recognise = recognise,
                                      .state_size = sizeof(sequence_file),
                                      .open = open_file,
                                      .cut = cut_records,
                                      .worker_size = sizeof(pm_sequence_reader),
                                      .read = read_records,
                                      .free_worker = free_sequence_reader};
