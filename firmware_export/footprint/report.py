"""What a model costs on a device."""

from firmware_export.model.file import ModelFile


def footprint_text(file: ModelFile, target_name: str) -> str:
    """The bytes of each section."""
    sizes = {name: size for name, size in file.section_sizes().items() if size} | {"total": file.size}
    return f"Bytes on {target_name}\n" + "".join(f"{name:<16}{size:>14,}\n" for name, size in sizes.items())
