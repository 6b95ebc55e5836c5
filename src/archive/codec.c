#include "archive/codec.h"

#include "archive/big_endian.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <limits.h>
#include <snappy-c.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#define LEAST_ROOM (64 * PM_KIB)

typedef enum { GOING, ENDED, STARVED, DAMAGED, NO_MEMORY, TOO_LARGE } stream_state;

/* Decodes into `room` bytes after the contents of `out`, and advances both `out` and `in`. */
typedef stream_state (*step_fn)(void *stream, pm_buffer *out, unsigned room, pm_slice *in);

void pm_decompressor_free(pm_decompressor *decompressor)
{
    libdeflate_free_decompressor(decompressor->deflate);
    ZSTD_freeDCtx(decompressor->zstd);
    *decompressor = (pm_decompressor){0};
}

/* The room that `out` has, up to the first byte past the limit. */
static size_t room_within(const pm_buffer *out, size_t limit)
{
    return PM_MIN(out->capacity - out->size - 1, limit - out->size) + 1;
}

static stream_state run_steps(step_fn step, void *stream, pm_buffer *out, pm_slice *in,
                              size_t limit)
{
    stream_state state = GOING;
    while (state == GOING && out->size <= limit) {
        if (!pm_buffer_reserve(out, LEAST_ROOM))
            return NO_MEMORY;
        size_t moved = in->size - out->size;
        state = step(stream, out, (unsigned)PM_MIN(room_within(out, limit), UINT_MAX), in);
        if (state == GOING && in->size - out->size == moved)
            state = STARVED;
    }
    return state;
}

static stream_state zlib_step(void *stream, pm_buffer *out, unsigned room, pm_slice *in)
{
    z_stream *z = stream;
    z->next_in = in->data;
    z->avail_in = (unsigned)PM_MIN(in->size, UINT_MAX);
    z->next_out = out->data + out->size;
    z->avail_out = room;
    int rc = inflate(z, Z_NO_FLUSH);
    *in = pm_slice_from(*in, (size_t)(z->next_in - in->data));
    out->size += room - z->avail_out;
    if (rc == Z_OK || rc == Z_BUF_ERROR)
        return GOING;
    return rc == Z_STREAM_END ? ENDED : rc == Z_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

/* libdeflate is the faster by far, but takes only a sound stream that fits the room at hand. zlib
 * gets the others, and leaves the buffer large enough for the next of that size. */
static stream_state read_deflate(pm_buffer *out, pm_decompressor *d, pm_codec codec, pm_slice *in,
                                 size_t limit)
{
    static const struct {
        enum libdeflate_result (*at_once)(struct libdeflate_decompressor *, const void *, size_t,
                                          void *, size_t, size_t *, size_t *);
        int window_bits;
    } wrappers[] = {
        [PM_CODEC_DEFLATE] = {libdeflate_deflate_decompress_ex, -MAX_WBITS},
        [PM_CODEC_ZLIB] = {libdeflate_zlib_decompress_ex, MAX_WBITS},
        [PM_CODEC_GZIP] = {libdeflate_gzip_decompress_ex, MAX_WBITS + 16},
    };
    d->deflate = d->deflate ? d->deflate : libdeflate_alloc_decompressor();
    uint8_t *room = pm_buffer_reserve(out, 4 * PM_MIN(in->size, LEAST_ROOM));
    if (!d->deflate || !room)
        return NO_MEMORY;
    size_t taken;
    size_t given;
    if (wrappers[codec].at_once(d->deflate, in->data, in->size, room, room_within(out, limit),
                                &taken, &given) == LIBDEFLATE_SUCCESS) {
        *in = pm_slice_from(*in, taken);
        out->size += given;
        return ENDED;
    }
    z_stream z = {0};
    if (inflateInit2(&z, wrappers[codec].window_bits) != Z_OK)
        return NO_MEMORY;
    stream_state state = run_steps(zlib_step, &z, out, in, limit);
    inflateEnd(&z);
    return state;
}

static stream_state bzip2_step(void *stream, pm_buffer *out, unsigned room, pm_slice *in)
{
    bz_stream *bz = stream;
    unsigned offered = (unsigned)PM_MIN(in->size, UINT_MAX);
    bz->next_in = (char *)in->data;
    bz->avail_in = offered;
    bz->next_out = (char *)out->data + out->size;
    bz->avail_out = room;
    int rc = BZ2_bzDecompress(bz);
    *in = pm_slice_from(*in, offered - bz->avail_in);
    out->size += room - bz->avail_out;
    if (rc == BZ_OK)
        return GOING;
    return rc == BZ_STREAM_END ? ENDED : rc == BZ_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static stream_state read_bzip2(pm_buffer *out, pm_slice *in, size_t limit)
{
    bz_stream bz = {0};
    if (BZ2_bzDecompressInit(&bz, 0, 0) != BZ_OK)
        return NO_MEMORY;
    stream_state state = run_steps(bzip2_step, &bz, out, in, limit);
    BZ2_bzDecompressEnd(&bz);
    return state;
}

static stream_state zstd_step(void *stream, pm_buffer *out, unsigned room, pm_slice *in)
{
    ZSTD_inBuffer from = {in->data, in->size, 0};
    ZSTD_outBuffer to = {out->data + out->size, room, 0};
    size_t left = ZSTD_decompressStream(stream, &to, &from);
    *in = pm_slice_from(*in, from.pos);
    out->size += to.pos;
    return ZSTD_isError(left) ? DAMAGED : left ? GOING : ENDED;
}

static stream_state read_zstd(pm_buffer *out, pm_decompressor *d, pm_slice *in, size_t limit)
{
    d->zstd = d->zstd ? d->zstd : ZSTD_createDCtx();
    if (!d->zstd)
        return NO_MEMORY;
    ZSTD_DCtx_reset(d->zstd, ZSTD_reset_session_only);
    return run_steps(zstd_step, d->zstd, out, in, limit);
}

/* Hadoop's frame: the decoded size, then sized Snappy chunks until that many bytes have come. */
static stream_state read_hadoop_snappy(pm_buffer *out, pm_slice *in, size_t limit)
{
    pm_reader frame = pm_reader_of(*in);
    size_t end = out->size + pm_read_be(&frame, 4);
    if (end > limit)
        return TOO_LARGE;
    while (out->size < end) {
        pm_slice chunk = pm_read_bytes(&frame, pm_read_be(&frame, 4));
        if (frame.failed)
            break;
        const char *bytes = (const char *)chunk.data;
        size_t size;
        if (snappy_uncompressed_length(bytes, chunk.size, &size) != SNAPPY_OK ||
            size > end - out->size)
            return DAMAGED;
        char *room = pm_buffer_reserve(out, size);
        if (!room)
            return NO_MEMORY;
        if (snappy_uncompress(bytes, chunk.size, room, &size) != SNAPPY_OK)
            return DAMAGED;
        out->size += size;
    }
    *in = pm_reader_rest(&frame);
    return frame.failed ? STARVED : ENDED;
}

static int decompress(pm_buffer *out, pm_decompressor *decompressor, pm_codec codec, pm_slice *in,
                      size_t limit, pm_error *err)
{
    static const char *const names[] = {"deflate", "zlib", "gzip", "bzip2", "zstd", "Snappy"};
    stream_state state;
    if (out->size > limit)
        state = TOO_LARGE;
    else if (codec == PM_CODEC_BZIP2)
        state = read_bzip2(out, in, limit);
    else if (codec == PM_CODEC_ZSTD)
        state = read_zstd(out, decompressor, in, limit);
    else if (codec == PM_CODEC_HADOOP_SNAPPY)
        state = read_hadoop_snappy(out, in, limit);
    else
        state = read_deflate(out, decompressor, codec, in, limit);

    if (state == NO_MEMORY)
        return pm_fail_memory(err);
    if (state == TOO_LARGE || out->size > limit)
        return pm_fail(err, PM_ELIMIT, "the %s data expands past the limit of %zu bytes",
                       names[codec], limit);
    if (state == DAMAGED)
        return pm_fail(err, PM_EINVAL, "the %s data is damaged", names[codec]);
    return state == ENDED ? PM_STREAM_WHOLE : PM_STREAM_CUT_SHORT;
}

int pm_decompress(pm_buffer *out, pm_decompressor *decompressor, pm_codec codec, pm_slice *in,
                  size_t limit, pm_error *err)
{
    pm_expansion *account = decompressor->account;
    if (!account)
        return decompress(out, decompressor, codec, in, limit, err);
    size_t before = out->size, offered = in->size;
    uint64_t allowed = pm_expansion_limit(account);
    uint64_t spent = account->expanded;
    uint64_t room = allowed - PM_MIN(spent, allowed);
    int rc = decompress(out, decompressor, codec, in, PM_MIN(limit, before + room), err);
    /* Damaged streams may overlap, and give nothing for all that they take. */
    return pm_expansion_add(account, PM_MAX(out->size - before, offered - in->size), err) < 0
               ? PM_ELIMIT
               : rc;
}

void pm_compressor_free(pm_compressor *compressor)
{
    libdeflate_free_compressor(compressor->deflate);
    compressor->deflate = NULL;
}

void pm_compress(pm_buffer *out, pm_compressor *compressor, pm_codec codec, pm_slice bytes)
{
    if (!compressor->deflate)
        compressor->deflate = libdeflate_alloc_compressor(compressor->level);
    /* gzip's wrapper is the longer. */
    size_t most = libdeflate_gzip_compress_bound(NULL, bytes.size);
    void *room = pm_buffer_reserve(out, most);
    if (!compressor->deflate || !room) {
        out->failed = true;
        return;
    }
    out->size += (codec == PM_CODEC_GZIP ? libdeflate_gzip_compress : libdeflate_zlib_compress)(
        compressor->deflate, bytes.data, bytes.size, room, most);
}
