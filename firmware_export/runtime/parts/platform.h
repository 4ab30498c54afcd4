/* ---- What the compiler and the CPU offer ---- */

#ifndef N2B_SMALL /* flash and stack count for more than speed; answers are the same */
#if (defined(__unix__) || defined(__APPLE__) || defined(_WIN32)) &&                                                    \
    !(defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M')
#define N2B_SMALL 0
#else
#define N2B_SMALL 1
#endif
#endif

#if defined(__GNUC__) && !defined(N2B_PORTABLE)
#if defined(__x86_64__)
#define N2B_X86 1
#include <cpuid.h>
#include <immintrin.h>
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define N2B_NEON 1
#include <arm_neon.h>
#endif
#endif

#ifdef __GNUC__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define KEEP_IN_REGISTER(value) __asm__("" : "+r"(value)) /* the optimiser cannot see through it */
#define RESTRICT __restrict
#define PREFETCH(address) __builtin_prefetch(address)
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
typedef uint32_t __attribute__((may_alias)) code_word;
#else
#define ALWAYS_INLINE static inline
#define NOINLINE static
#define KEEP_IN_REGISTER(value) ((void)(value))
#define RESTRICT
#define PREFETCH(address) ((void)(address))
#define LIKELY(condition) (condition)
typedef uint32_t code_word;
#endif

#if defined(__GNUC__) && defined(__ELF__)
#define PUBLIC __attribute__((weak)) /* so that two exports, each with its own copy, link into one program */
#elif defined(_WIN32)
#define PUBLIC __declspec(dllexport)
#else
#define PUBLIC
#endif

/* INLINE code is copied into its callers where speed counts; where size does, the compiler decides. */
#if N2B_SMALL
#define INLINE static inline
#else
#define INLINE ALWAYS_INLINE
#endif

typedef char int_has_32_bits[sizeof(int) >= 4 ? 1 : -1];

INLINE uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

INLINE uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

INLINE uint32_t little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

INLINE const code_word *as_words(const uint8_t *aligned) { return (const code_word *)(const void *)aligned; }

INLINE uint32_t aligned_word(const uint8_t *aligned) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return *as_words(aligned);
#else
    return little_endian(aligned);
#endif
}

/* The lowest `count` bits, of which there are at most 32. */
INLINE uint32_t low_bits(uint32_t count) { return count ? 0xFFFFFFFFu >> (32 - count) : 0; }

/* The positions of the lowest and the highest set bit, of which there must be one. */
#if defined(__GNUC__) && (!N2B_SMALL || defined(__ARM_FEATURE_CLZ))
INLINE uint32_t lowest_bit(uint32_t mask) { return (uint32_t)__builtin_ctz(mask); }
INLINE uint32_t highest_bit(uint32_t mask) { return 31 - (uint32_t)__builtin_clz(mask); }
#else
NOINLINE uint32_t highest_bit(uint32_t mask) {
    uint32_t bit = 0, step;
    for (step = 16; step; step /= 2)
        if (mask >> step) mask >>= step, bit += step;
    return bit;
}
INLINE uint32_t lowest_bit(uint32_t mask) { return mask & 1 ? 0 : highest_bit(mask & (0u - mask)); }
#endif
