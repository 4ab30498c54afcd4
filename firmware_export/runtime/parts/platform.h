/* ---- What the compiler and the CPU offer ---- */

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define N2B_SMALL 1 /* flash and stack count for more than speed */
#else
#define N2B_SMALL 0
#endif

#if defined(__GNUC__) && !defined(N2B_PORTABLE)
#if defined(__x86_64__)
#define N2B_X86 1
#include <immintrin.h>
#elif defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define N2B_NEON 1
#include <arm_neon.h>
#endif
#endif

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define KEEP_IN_REGISTER(value) __asm__("" : "+r"(value)) /* the optimiser cannot see through it */
#define RESTRICT __restrict
#define PREFETCH(address) __builtin_prefetch(address)
typedef uint32_t __attribute__((may_alias)) code_word;
#else
#define INLINE static inline
#define NOINLINE static
#define KEEP_IN_REGISTER(value) ((void)(value))
#define RESTRICT
#define PREFETCH(address) ((void)(address))
typedef uint32_t code_word;
#endif

/* Weak, so that two exports, each with its own copy of the runtime, link into one program. */
#if defined(__GNUC__) && defined(__ELF__)
#define PUBLIC __attribute__((weak))
#else
#define PUBLIC
#endif

/* HOT code is copied into its callers where speed counts, and shared where size does. */
#if N2B_SMALL
#define HOT NOINLINE
#else
#define HOT INLINE
#endif

INLINE uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

HOT uint32_t little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

INLINE const code_word *as_words(const uint8_t *aligned) { return (const code_word *)(const void *)aligned; }

/* The position of the lowest set bit, of which there must be one. */
#if defined(__GNUC__) && (!N2B_SMALL || defined(__ARM_FEATURE_CLZ))
INLINE uint32_t lowest_bit(uint32_t mask) { return (uint32_t)__builtin_ctz(mask); }
#else
NOINLINE uint32_t lowest_bit(uint32_t mask) {
    uint32_t bit = 0;
    for (; !(mask & 1); mask >>= 1) bit++;
    return bit;
}
#endif
