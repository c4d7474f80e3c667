"""The base of every typed config."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from factmend.errors import SettingsError, one_line


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise SettingsError(f"bad setting {one_line(error)}") from error

    def changed(self, **values: Any) -> Self:
        return self.read(dict(self) | values)
