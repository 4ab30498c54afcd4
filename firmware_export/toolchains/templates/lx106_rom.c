/* The arithmetic that an LX106 has in ROM, and that its compiler's libgcc therefore leaves out. */
#include <stdint.h>

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder);

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor) {
    uint32_t quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (dividend >> bit < divisor) continue;
        dividend -= divisor << bit;
        quotient |= 1u << bit;
    }
    return quotient;
}

uint32_t __umodsi3(uint32_t dividend, uint32_t divisor) { return dividend - __udivsi3(dividend, divisor) * divisor; }

int32_t __divsi3(int32_t dividend, int32_t divisor) {
    uint32_t quotient = __udivsi3(dividend < 0 ? 0u - (uint32_t)dividend : (uint32_t)dividend,
                                  divisor < 0 ? 0u - (uint32_t)divisor : (uint32_t)divisor);
    return (int32_t)((dividend < 0) != (divisor < 0) ? 0u - quotient : quotient);
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) { return __udivmoddi4(dividend, divisor, 0); }

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
    uint64_t remainder;
    __udivmoddi4(dividend, divisor, &remainder);
    return remainder;
}

/* From 16-bit halves, whose products the core can make. */
uint64_t __umulsidi3(uint32_t a, uint32_t b) {
    uint32_t a_low = a & 0xFFFF, a_high = a >> 16, b_low = b & 0xFFFF, b_high = b >> 16;
    uint64_t middle = (uint64_t)(a_low * b_high) + a_high * b_low;
    return ((uint64_t)(a_high * b_high) << 32) + (middle << 16) + a_low * b_low;
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
    uint32_t crossed = (uint32_t)(a >> 32) * (uint32_t)b + (uint32_t)a * (uint32_t)(b >> 32);
    return __umulsidi3((uint32_t)a, (uint32_t)b) + ((uint64_t)crossed << 32);
}
