"""Link alarms on a Cortex-M4: train on Python's imports, put the model in flash, and run main.c under qemu.

Needs `sudo apt install gcc-arm-none-eabi qemu-system-arm`.
"""

import sys
import tempfile
from pathlib import Path

import n2b_edge
from firmware_export.exporters.export import export
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.cores import M4

HERE = Path(__file__).parent

model = n2b_edge.train(HERE.parent / "python-imports.csv")
with tempfile.TemporaryDirectory() as scratch:
    library = export(model.file, "cortex-m4", scratch, budget="64KiB", prefix="imports").folder
    firmware = compilers.build(M4, [HERE / "main.c", *library.glob("src/*.c")], library / "firmware.elf")
    done = emulate.run(M4, firmware)
print(done.stdout, end="")
sys.exit(done.returncode)
