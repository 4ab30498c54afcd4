"""Score links with nothing but onnxruntime and an exported folder.

n2b-edge train examples/python-imports.csv && n2b-edge export --target onnx
python examples/onnx_scoring.py n2b-onnx json re tkinter
"""

import csv
import sys
from pathlib import Path

import numpy as np
import onnxruntime

if len(sys.argv) < 4:
    sys.exit("usage: onnx_scoring.py FOLDER SOURCE TARGET...")
folder, source, targets = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]

with (folder / "names.csv").open(encoding="utf-8", newline="") as table:
    index = {row["name"]: int(row["index"]) for row in csv.DictReader(table)}
if unknown := [name for name in (source, *targets) if name not in index]:
    sys.exit(f"not in the model: {', '.join(unknown)}")

session = onnxruntime.InferenceSession(folder / "model.onnx", providers=["CPUExecutionProvider"])
pairs = {
    "source": np.full(len(targets), index[source], np.int64),
    "target": np.array([index[name] for name in targets], np.int64),
}
(probabilities,) = session.run(["probability"], pairs)
for target, probability in zip(targets, probabilities, strict=True):
    print(f"{source} - {target}: {probability:.6f}")
