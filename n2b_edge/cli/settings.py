"""The methods' settings as command-line options."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated

import typer

from n2b_edge.embed.methods import METHODS


def with_method_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer one option for each setting, in place of the command's `**settings`."""
    signature = inspect.signature(command)
    *parameters, _ = signature.parameters.values()
    for name, text in _help_by_setting().items():
        option = Annotated[str | None, typer.Option(metavar="VALUE", help=text)]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option))
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


def _help_by_setting() -> dict[str, str]:
    users = defaultdict(list)
    for name, method in METHODS.items():
        users[method.settings].append(name)
    meanings = defaultdict(list)
    for settings, (first, *others) in users.items():
        for field in fields(settings):
            meanings[field.name].append(f"[{first}{' etc.' if others else ''}] {field.metadata['help']}")
    return {name: " ".join(texts) for name, texts in meanings.items()}


def setting_value(text: str) -> int | float | str:
    """The method checks it, since one name can be a whole number to one method and a fraction to another."""
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if number.is_integer() else number
