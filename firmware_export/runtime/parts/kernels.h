/* ---- Choosing a kernel ---- */

enum { PORTABLE_KERNEL, NEON_KERNEL, AVX2_KERNEL, AVX512_KERNEL }; /* slowest first */
static const char kernel_names[][9] = {"portable", "neon", "avx2", "avx512"};

#if defined(N2B_X86)
/* Asks the CPU itself, since the compiler's own test needs a library that not every toolchain links. */
static uint32_t fastest_kernel(void) {
    enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xE6 }; /* the registers that the system keeps across a switch of tasks */
    const uint32_t basics = bit_OSXSAVE | bit_POPCNT, wide = (uint32_t)bit_AVX512F | bit_AVX512BW;
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return PORTABLE_KERNEL;
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((saved & SAVES_AVX) != SAVES_AVX || !__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2))
        return PORTABLE_KERNEL;
    return (saved & SAVES_AVX512) == SAVES_AVX512 && (b & wide) == wide && c & bit_AVX512VPOPCNTDQ ? AVX512_KERNEL
                                                                                                   : AVX2_KERNEL;
}

INLINE int can_run(uint32_t kernel) { return kernel != NEON_KERNEL && kernel <= fastest_kernel(); }
#else
#ifdef N2B_NEON
INLINE uint32_t fastest_kernel(void) { return NEON_KERNEL; }
#else
INLINE uint32_t fastest_kernel(void) { return PORTABLE_KERNEL; }
#endif

INLINE int can_run(uint32_t kernel) { return kernel <= fastest_kernel(); }
#endif

#if defined(N2B_X86)
#define VECTOR AVX2
#define distance_vector distance_popcnt
#elif defined(N2B_NEON)
#define VECTOR
#define distance_vector distance_neon
#endif

INLINE int32_t distance(const n2b_model *model, const uint8_t *a, const uint8_t *b) {
#ifdef distance_vector
    if (model->kernel != PORTABLE_KERNEL) return (int32_t)distance_vector(a, b, model->bits / 32);
#endif
    return (int32_t)distance_portable(a, b, model->bits / 32);
}

INLINE uint32_t scan(const n2b_model *model, const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases,
                     uint32_t *blocks) {
    (void)model;
#if defined(N2B_X86)
    if (model->kernel == AVX512_KERNEL) return scan_avx512(probe, codes, biases, blocks);
    if (model->kernel == AVX2_KERNEL) return scan_avx2(probe, codes, biases, blocks);
#elif defined(N2B_NEON)
    if (model->kernel == NEON_KERNEL) return scan_neon(probe, codes, biases, blocks);
#endif
    return scan_portable(probe, codes, biases, blocks);
}

PUBLIC const char *n2b_kernel_name(const n2b_model *model) { return kernel_names[model->kernel]; }

PUBLIC n2b_status n2b_use_kernel(n2b_model *model, const char *name) {
    uint32_t kernel, at;
    for (kernel = 0; kernel <= AVX512_KERNEL; kernel++) {
        for (at = 0; name[at] && name[at] == kernel_names[kernel][at];) at++;
        if (name[at] == kernel_names[kernel][at] && can_run(kernel)) {
            model->kernel = (uint8_t)kernel;
            return N2B_OK;
        }
    }
    return N2B_ABSENT;
}
