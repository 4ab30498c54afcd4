"""Filling in the files under templates/. In HTML, every value is escaped."""

import jinja2

from firmware_export.footprint.cross_build import TEMPLATES
from firmware_export.footprint.figures import short_bytes

environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.filters.update(short_bytes=short_bytes, commas="{:,}".format)


def render(template: str, **values: object) -> str:
    return environment.get_template(template).render(values)
