"""ONNX, C arrays and board bundles."""
