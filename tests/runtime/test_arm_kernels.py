from pathlib import Path

import pytest

from firmware_export.model.encode import encode
from firmware_export.runtime.sources import FOLDER
from firmware_export.toolchains import compilers, emulate
from firmware_export.toolchains.cores import find_core
from tests import oracle
from tests.exporters.support import need_core
from tests.support import random_model

SHAPES = [(nodes, bits) for bits in [*range(32, 385, 32), 1024, 8192] for nodes in (3, 33, 257, 4099)]


@pytest.mark.parametrize(("cpu", "kernel"), [("cortex-a53", "neon"), ("cortex-a7", "neon"), ("arm1176", "portable")])
def test_arm_kernels_match_the_oracle_over_widths_and_odd_node_counts(tmp_path, cpu, kernel):
    need_core(cpu)
    wanted = []
    for number, (nodes, bits) in enumerate(SHAPES):
        data = random_model(nodes, bits, seed=number)
        (tmp_path / str(number)).write_bytes(encode(data))
        hits = oracle.top_k(data, 0, 20) + oracle.top_k(data, nodes - 1, 20)
        wanted.append(" ".join([kernel, *(f"{node}:{score}" for node, score in hits)]))
    core, files = find_core(cpu), [Path(__file__).with_name("print_hits.c"), FOLDER / "n2b.c"]
    program = compilers.build(core, files, tmp_path / "print_hits", ["-Wall", "-Wextra", "-pedantic", "-Werror"])
    done = emulate.run(core, program, [str(number) for number in range(len(SHAPES))], cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()) == (0, wanted)
