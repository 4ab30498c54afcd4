/* The addresses come from the table of cores, by --defsym. */
ENTRY(reset)

MEMORY
{
    CODE (rx) : ORIGIN = code_origin, LENGTH = 1M
    CONSTANTS (r) : ORIGIN = constants_origin, LENGTH = constants_size
    RAM (rw) : ORIGIN = ram_origin, LENGTH = ram_size
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.literal*) *(.text*) . = ALIGN(4); } > CODE
    .rodata : { *(.rodata* .srodata* .irom.text.*) } > CONSTANTS
    .data : ALIGN(4) { data_start = .; *(.data* .sdata*) . = ALIGN(4); data_end = .; } > RAM AT > CODE
    .bss (NOLOAD) : ALIGN(4) { bss_start = .; *(.bss* .sbss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM AT > RAM
    data_image = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
    /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
