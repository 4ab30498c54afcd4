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
_PICO_SDK_EXAMPLE = {
    "examples/pico-sdk/CMakeLists.txt": "pico.cmake.j2",
    "examples/pico-sdk/main.c": "pico.c.j2",
}
_ESP_IDF_EXAMPLE = {
    "examples/esp-idf/CMakeLists.txt": "esp_idf.cmake.j2",
    "examples/esp-idf/sdkconfig.defaults": "sdkconfig.defaults.j2",
    "examples/esp-idf/main/CMakeLists.txt": "esp_idf_main.cmake.j2",
    "examples/esp-idf/main/main.c": "esp_idf.c.j2",
}
_SDK_EXAMPLES = {"pico": _PICO_SDK_EXAMPLE, "esp32-c3": _ESP_IDF_EXAMPLE, "esp32": _ESP_IDF_EXAMPLE}


def microcontroller_files(bundle: Bundle) -> dict[str, bytes]:
    templates = _PROJECT_FILES | _SDK_EXAMPLES.get(bundle.target.name, {})
    return {
        **{f"src/{name}": content for name, content in library_sources(bundle).items()},
        **{name: bundle.render(f"microcontroller/{template}") for name, template in templates.items()},
    }
