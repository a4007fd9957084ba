"""Declare settings once, as the fields of a dataclass, for the command line, TOML and Python alike.

    epochs: Annotated[int, Setting("Passes over the pairs.", 1, 100_000)] = 50

gives the option `--epochs`, the key `epochs`, their help, and the check of their type and range.
"""

import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, dataclass_transform, get_args, get_origin, get_type_hints

from wordstill.db.errors import InputError

Values = dict[str, Any]  # Settings' values, by name.


@dataclass(frozen=True)
class Setting:
    """One setting's help and range. `settings_of` fills in its name, type and default from its field."""

    help: str
    least: float = -math.inf
    most: float = math.inf
    metavar: str | None = None
    or_word: str | None = None  # A word that may stand in place of a number, such as "auto".
    name: str = ""
    type: Any = None
    default: Any = None

    def checked(self, value: Any, label: str) -> Any:
        """Return the value in the setting's own type, or raise an error that calls it `label`."""
        if value is self.default or (self.or_word and value == self.or_word):
            return value
        if self.type == Sequence[str] and isinstance(value, Iterable) and not isinstance(value, str):
            value = [str(item) if isinstance(item, int) else item for item in value]
        if self.type is int and isinstance(value, float) and value.is_integer():
            value = int(value)
        if self.type == Sequence[float] and isinstance(value, list | tuple):
            return [replace(self, type=float).checked(item, label) for item in value]
        if get_origin(self.type) is Literal and isinstance(value, str):
            value = value.lower()
        fits, wanted = self._test(value)
        if not fits:
            raise InputError(f"{label} must be {wanted}, not {value!r:.60}.")
        return self.type(value) if self.type in (float, bool) else value

    def _test(self, value: Any) -> tuple[bool, str]:
        """Tell whether the value fits, and describe those that do."""
        if self.type in (int, float):
            is_number = isinstance(value, int | self.type) and not isinstance(value, bool)
            noun = "a whole number" if self.type is int else "a number"
            is_in_range = is_number and self.least <= value <= self.most
            return is_in_range, f"{noun} from {self.least:,} to {self.most:,}"
        if self.type is bool:
            return value in (True, False), "true or false"
        if self.type == Sequence[float]:
            return False, "a list of numbers"
        if self.type == Sequence[str]:
            return isinstance(value, list) and all(isinstance(item, str) for item in value), "a list of words"
        if get_origin(self.type) is Mapping:
            is_table = isinstance(value, Mapping)
            is_flat = is_table and all(isinstance(item, str | int | float) for item in value.values())
            return is_flat, "a table such as { pool = 500 }"
        if get_origin(self.type) is Literal:
            return value in get_args(self.type), f"one of {', '.join(get_args(self.type))}"
        return isinstance(value, str | os.PathLike) and "\0" not in str(value), "text"


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Settings:
    """A base that makes each subclass a frozen dataclass of settings, and checks their values."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for name, setting in settings_of(type(self)).items():
            object.__setattr__(self, name, setting.checked(getattr(self, name), flag_of(name)))

    def values(self, without: Collection[str] = ()) -> Values:
        """Return the values by name, leaving out those that are None and those named in `without`."""
        values = {name: getattr(self, name) for name in settings_of(type(self)) if name not in without}
        return {name: value for name, value in values.items() if value is not None}

    def changes(self) -> Values:
        """Return the values that differ from their defaults."""
        settings = settings_of(type(self))
        return {name: value for name, value in self.values().items() if value != settings[name].default}


_declared: dict[type, dict[str, Setting]] = {}


def settings_of(owner: Any) -> dict[str, Setting]:
    """Return the settings that a subclass of `Settings` declares, by name."""
    if owner in _declared:
        return _declared[owner]
    hints, found = get_type_hints(owner, include_extras=True), {}
    for field in fields(owner):
        hint = _without_none(hints[field.name])
        kind, setting = get_args(hint) if get_origin(hint) is Annotated else (hint, Setting(""))
        default = field.default if field.default_factory is MISSING else field.default_factory()
        found[field.name] = replace(setting, name=field.name, type=_without_none(kind), default=default)
    return _declared.setdefault(owner, found)


def flag_of(name: str) -> str:
    """Return the command-line flag of a setting: -n for n, and --pmi-floor for pmi_floor."""
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


def _without_none(hint: Any) -> Any:
    """Reduce `int | None` to `int`, and any other union to its first member."""
    is_union = get_origin(hint) in (Union, UnionType)
    return next(member for member in get_args(hint) if member is not NoneType) if is_union else hint
