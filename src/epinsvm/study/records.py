"""The base of the typed records that pass from step to step as JSON."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_inf_nan="constants", defer_build=True
    )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def write(self, path: Path, indent: int | None = None) -> None:
        path.write_text(self.model_dump_json(indent=indent) + "\n", encoding="utf-8")
