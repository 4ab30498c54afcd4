"""Build wheels that install without a C compiler, for every platform, on any one of them.

pip install build setuptools ziglang
python scripts/build_wheels.py [--output dist] [PLATFORM ...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A wheel's platform tag, and zig's name for that CPU and oldest system.
ZIG_TARGETS = {
    "manylinux2014_x86_64": "x86_64-linux-gnu.2.17",
    "manylinux2014_aarch64": "aarch64-linux-gnu.2.17",
    "win_amd64": "x86_64-windows-gnu",
    "macosx_11_0_x86_64": "x86_64-macos.11.0",
    "macosx_11_0_arm64": "aarch64-macos.11.0",
}


def build(source: Path, output: Path, *options: str, zig_target: str = "") -> None:
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", output, *options, source]
    environment = os.environ | {"N2B_ZIG_TARGET": zig_target}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("platforms", nargs="*", metavar="PLATFORM", help=f"of {', '.join(ZIG_TARGETS)}  [default: all]")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    if unknown := set(options.platforms) - ZIG_TARGETS.keys():
        parser.error(f"unknown platform {min(unknown)}; choose from {', '.join(ZIG_TARGETS)}")

    with tempfile.TemporaryDirectory() as scratch:
        build(ROOT, Path(scratch), "--sdist")
        (archive,) = Path(scratch).iterdir()
        for platform in options.platforms or ZIG_TARGETS:
            shutil.unpack_archive(archive, Path(scratch, platform))  # afresh, so that no other's library gets in
            (source,) = Path(scratch, platform).iterdir()
            tag = f"--config-setting=--build-option=--plat-name={platform}"
            build(source, options.output, "--wheel", tag, zig_target=ZIG_TARGETS[platform])
            print(max(options.output.glob(f"*-{platform}.whl"), key=os.path.getmtime))


if __name__ == "__main__":
    main()
