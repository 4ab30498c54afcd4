/* The addresses come from the board table, by --defsym. */
ENTRY(reset)

MEMORY
{
    CODE (rx) : ORIGIN = code_origin, LENGTH = 1M
    CONSTANTS (r) : ORIGIN = constants_origin, LENGTH = constants_size
    RAM (rw) : ORIGIN = ram_origin, LENGTH = ram_size
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) . = ALIGN(4); } > CODE
    .rodata : { *(.rodata*) } > CONSTANTS
    .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > CODE
    .bss (NOLOAD) : ALIGN(4) { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM AT > RAM
    data_image = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
    /DISCARD/ : { *(.ARM.exidx*) }
}
