#include "payload.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

enum {
    FRACTION_BITS = DBL_MANT_DIG - 1,
    ROUNDED_BITS = 24,
    LONGEST_REMARK = 600, /* bytes */
};

void cli_column_range(cli_column column, double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t i = 0; i < column.count; i++) {
        double value = column.first[i * column.stride];
        if (isfinite(value)) {
            *low = MIN(*low, value);
            *high = MAX(*high, value);
        }
    }
}

/* How many of the low bits of each number may be rounded away. */
static int spare_bits(cli_column column) {
    double low = 0, high = 0;
    cli_column_range(column, &low, &high);
    double size = fmax(fabs(low), fabs(high));
    if (!(high > low) || size > DBL_MAX / 4)
        return 0;
    return CLAMP(FRACTION_BITS - ROUNDED_BITS - (ilogb(size) - ilogb(high - low)), 0,
                 FRACTION_BITS - ROUNDED_BITS);
}

/* The block has the first bytes of all the numbers, then their second bytes, and so on, since bytes that are
 * alike compress well. The reference is [offset, count, bytes of each number]. */
void cli_payload_column(cli_payload *payload, const char *key, cli_column column, cli_precision precision) {
    int spare = precision == CLI_EXACT ? 0 : spare_bits(column);
    size_t offset = payload->block->len, kept = sizeof(double) - (size_t)spare / CHAR_BIT;
    uint8_t *bytes = g_byte_array_set_size(payload->block, (unsigned)(offset + kept * column.count))->data;
    for (size_t i = 0; i < column.count; i++) {
        double value = column.first[i * column.stride];
        uint64_t bits = 0;
        memcpy(&bits, &(double){isnan(value) ? NAN : value}, sizeof bits);
        bits = (bits + (UINT64_C(1) << spare) / 2) >> spare << spare;
        for (size_t k = 0; k < kept; k++)
            bytes[offset + k * column.count + i] = (uint8_t)(bits >> (CHAR_BIT * (sizeof bits - 1 - k)));
    }
    cli_json_numbers(&payload->json, key, (double[]){(double)offset, (double)column.count, (double)kept}, 3);
}

void cli_payload_histogram(cli_payload *payload, const char *key, const orr_histogram *histogram) {
    orr_json_open_row(&payload->json, key, '{');
    cli_json_numbers(&payload->json, "range", (double[]){histogram->low, histogram->high}, 2);
    cli_json_numbers(&payload->json, "outside", (double[]){histogram->below, histogram->above}, 2);
    cli_payload_column(payload, "bins", (cli_column){histogram->bins.at, histogram->bins.length, 1},
                       CLI_ROUNDED);
    orr_json_close(&payload->json, '}');
}

char *cli_remark_new(const char *text) {
    if (!text || strnlen(text, LONGEST_REMARK + 1) <= LONGEST_REMARK)
        return g_strdup(text);
    const char *end = g_utf8_find_prev_char(text, text + LONGEST_REMARK);
    return g_strdup_printf("%.*s…", end ? (int)(end - text) : 0, text);
}

void cli_payload_remark(cli_payload *payload, const char *key, const char *text) {
    g_autofree char *remark = cli_remark_new(text);
    orr_json_text(&payload->json, key, remark);
}

void cli_payload_append_block(const cli_payload *payload, GString *out) {
    z_stream stream = {.next_in = payload->block->data, .avail_in = payload->block->len};
    /* Searching for repeats other than runs would take several times as long, and gain little. */
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL, Z_RLE);
    stream.avail_out = (unsigned)deflateBound(&stream, stream.avail_in);
    g_autofree uint8_t *compressed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    g_autofree char *text = g_base64_encode(compressed, stream.total_out);
    deflateEnd(&stream);
    g_string_append(out, text);
}
