"""A library for the Pico SDK, ESP-IDF, Arduino and PlatformIO, with the model in flash."""

from firmware_export.exporters.bundle import Bundle
from firmware_export.exporters.c_arrays import library_sources

_PROJECT_FILES = {
    "CMakeLists.txt": "CMakeLists.txt.j2",
    "library.properties": "library.properties.j2",
    "library.json": "library.json.j2",
    "examples/Recommend/Recommend.ino": "Recommend.ino.j2",
    "examples/SelfTest/SelfTest.ino": "SelfTest.ino.j2",
}
_PICO_FILES = {
    "examples/pico-sdk/CMakeLists.txt": "pico.cmake.j2",
    "examples/pico-sdk/main.c": "pico.c.j2",
}


def microcontroller_files(bundle: Bundle) -> dict[str, bytes]:
    templates = _PROJECT_FILES | (_PICO_FILES if bundle.target.name == "pico" else {})
    return {
        **{f"src/{name}": content for name, content in library_sources(bundle).items()},
        **{name: bundle.render(f"microcontroller/{template}") for name, template in templates.items()},
    }
