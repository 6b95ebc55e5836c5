/* Compressed streams in memory. The libraries do the work; this gives them one manner. */
#ifndef PM_ARCHIVE_CODEC_H
#define PM_ARCHIVE_CODEC_H

#include "archive/expansion.h"
#include "base/buffer.h"

typedef enum {
    PM_CODEC_DEFLATE, /* bare, as in RFC 1951 */
    PM_CODEC_ZLIB,
    PM_CODEC_GZIP,
    PM_CODEC_BZIP2,
    PM_CODEC_ZSTD,
    PM_CODEC_HADOOP_SNAPPY
} pm_codec;

#define PM_GZIP_MAGIC pm_slice_of("\x1f\x8b\x08")

/* One thread's working memory. It starts as {0}. */
typedef struct {
    struct libdeflate_decompressor *deflate;
    struct ZSTD_DCtx_s *zstd;
    pm_expansion *account; /* that is charged with all its output, and limits it; or NULL */
} pm_decompressor;

void pm_decompressor_free(pm_decompressor *decompressor);

enum { PM_STREAM_CUT_SHORT, PM_STREAM_WHOLE };

/* Appends the stream at the start of *in, and moves *in past it. Returns PM_STREAM_WHOLE,
 * PM_STREAM_CUT_SHORT, PM_EINVAL for damage, PM_ELIMIT once `out` holds more than `limit` bytes, or
 * PM_ENOMEM. Whatever the result, `out` keeps what could be decoded. */
int pm_decompress(pm_buffer *out, pm_decompressor *decompressor, pm_codec codec, pm_slice *in,
                  size_t limit, pm_error *err);

/* One thread's working memory. It starts as {.level = N}, from 1 (fast) to 12 (small). */
typedef struct {
    int level;
    struct libdeflate_compressor *deflate;
} pm_compressor;

void pm_compressor_free(pm_compressor *compressor);

/* Appends one stream of PM_CODEC_ZLIB or PM_CODEC_GZIP. Running out of memory fails the buffer. */
void pm_compress(pm_buffer *out, pm_compressor *compressor, pm_codec codec, pm_slice bytes);

#endif
