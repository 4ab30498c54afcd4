"""The most stack that linked code can take, from its disassembly, which also shows libgcc's helpers."""

import re
from collections.abc import Callable
from dataclasses import dataclass

Chain = tuple[int, tuple[str, ...]]  # bytes, and the functions from caller to callee


@dataclass(frozen=True)
class _Function:
    frame: int
    calls: set[str]
    jumps: set[str]  # tail calls, made after the frame is given back


@dataclass(frozen=True)
class _InstructionSet:
    frame: Callable[[str], int]  # of a function's instructions
    call: str  # patterns of operations
    jump: str


def _total(pattern: str, body: str) -> int:
    return sum(int(number, 0) for number in re.findall(pattern, body))


def _thumb_frame(body: str) -> int:
    if re.search(r"\t(add|sub|mov)\S*\tsp, (sp, )?[a-z]\w+$", body, re.MULTILINE):
        raise RuntimeError("a stack frame is sized through a register: it is variable or over 500 bytes")
    pushed = re.findall(r"\t(?:push\S*\t|stmdb\S*\tsp!, )\{(.*)\}", body)
    lowered = _total(r"\tsub\S*\tsp, (?:sp, )?#(\d+)", body) + _total(r"\tstr.*\[sp, #-(\d+)\]!", body)
    return lowered + sum(4 * len(registers.split(",")) for registers in pushed)


def _riscv_frame(body: str) -> int:
    return _total(r"\taddi?\tsp,sp,-(\d+)", body)


def _xtensa_frame(body: str) -> int:
    """Past 128 bytes, gcc puts the size in a9 first."""
    return _total(r"\taddi\ta1, a1, -(\d+)", body) + _total(r"\tmovi\S*\ta9, (\w+)\n.*\tsub\ta1, a1, a9", body)


_INSTRUCTION_SETS = {
    "cortex-m": _InstructionSet(_thumb_frame, "bl", r"b\S*"),
    "riscv32": _InstructionSet(_riscv_frame, "jal", r"j|b\w+"),
    "xtensa": _InstructionSet(_xtensa_frame, "call0", "j"),
}


def deepest_chain(disassembly: str, architecture: str) -> Chain:
    instructions = _INSTRUCTION_SETS[architecture]
    bodies = dict(re.findall(r"^[0-9a-f]+ <(\S+)>:\n((?:.+\n)+)", disassembly, re.MULTILINE))

    def reached(operation: str, body: str) -> set[str]:
        return bodies.keys() & re.findall(rf"\t(?:{operation})\t.*<([^+>]+)>", body)

    functions = {
        name: _Function(
            instructions.frame(body), reached(instructions.call, body), reached(instructions.jump, body) - {name}
        )
        for name, body in bodies.items()
    }
    return max(_deepest(functions, name, ()) for name in functions)


def _deepest(functions: dict[str, _Function], name: str, callers: tuple[str, ...]) -> Chain:
    if name in callers:
        raise RuntimeError(f"{name} is recursive, so its stack has no bound")
    function = functions[name]
    options: list[Chain] = [(function.frame, ())]
    for callee in function.calls | function.jumps:
        depth, chain = _deepest(functions, callee, (*callers, name))
        options.append((depth + (function.frame if callee in function.calls else 0), chain))
    depth, chain = max(options)
    return depth, (name, *chain)
