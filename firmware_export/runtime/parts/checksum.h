/* ---- The checksum: XXH32 of all that follows the checksum field, seeded with the file's size ----
 * As fast as memory on a large CPU, and needs no table on a small one. Files are whole 16-byte stripes. */

#define PRIME_1 0x9E3779B1u
#define PRIME_2 0x85EBCA77u
#define PRIME_3 0xC2B2AE3Du
enum { CHECKED_FROM = AT_CHECKSUM + 4 };

INLINE uint32_t rotate(uint32_t word, unsigned bits) { return word << bits | word >> (32 - bits); }

static void checksum_begin(uint32_t lanes[4], uint32_t size) {
    lanes[0] = size + PRIME_1 + PRIME_2;
    lanes[1] = size + PRIME_2;
    lanes[2] = size;
    lanes[3] = size - PRIME_1;
}

static void checksum_add(uint32_t *RESTRICT lanes, const uint8_t *RESTRICT bytes, uint32_t size) {
    uint32_t lane, sum;
    for (; size >= 16; size -= 16)
        for (lane = 0; lane < 4; lane++, bytes += 4) {
            sum = rotate(lanes[lane] + little_endian(bytes) * PRIME_2, 13) * PRIME_1;
#ifdef N2B_X86
            KEEP_IN_REGISTER(sum); /* vectors would be slower: SSE2 has no 32-bit multiply */
#endif
            lanes[lane] = sum;
        }
}

NOINLINE uint32_t avalanche(uint32_t hash) {
    hash = (hash ^ hash >> 15) * PRIME_2;
    hash = (hash ^ hash >> 13) * PRIME_3;
    return hash ^ hash >> 16;
}

static uint32_t checksum_end(const uint32_t lanes[4], uint32_t size) {
    return avalanche(rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18) + size -
                     CHECKED_FROM);
}
