/* ---- Choosing a kernel ---- */

enum { PORTABLE_KERNEL, NEON_KERNEL, AVX2_KERNEL, AVX512_KERNEL }; /* slowest first */
static const char kernel_names[][9] = {
    "portable",
#if !N2B_SMALL
    "neon",
    "avx2",
    "avx512",
#endif
};
enum { KERNELS = sizeof kernel_names / sizeof *kernel_names };

static int can_run(uint32_t kernel) {
#if defined(N2B_X86)
    if (kernel == AVX2_KERNEL) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
    if (kernel == AVX512_KERNEL) return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vpopcntdq");
#elif defined(N2B_NEON)
    if (kernel == NEON_KERNEL) return 1;
#endif
    return kernel == PORTABLE_KERNEL;
}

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
    for (kernel = 0; kernel < KERNELS; kernel++) {
        for (at = 0; name[at] && name[at] == kernel_names[kernel][at];) at++;
        if (name[at] == kernel_names[kernel][at] && can_run(kernel)) {
            model->kernel = kernel;
            return N2B_OK;
        }
    }
    return N2B_ABSENT;
}
