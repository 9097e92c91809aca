"""What tables share: the headings of their rows, and the models of their columns."""

from collections.abc import Collection

import pandas as pd

from epinsvm.study.config.settings import Config
from epinsvm.study.jobs.products import kernel_free
from epinsvm.study.labels import (
    KERNELS,
    OWN_KERNEL,
    OWN_KERNEL_NOTE,
    dataset_label,
    kind_label,
    noise_label,
)
from epinsvm.study.reporting.tables.table import Cell, Column

ROW = ["dataset", "noise", "noise_kind"]
ROW_COLUMNS = [Column("Data set"), Column("Noise", kind="number")]


def row_heading(row: tuple[str, float, str], config: Config) -> list[Cell]:
    dataset, noise, kind = row
    return [Cell(dataset_label(dataset)), Cell(noise_heading(kind, noise, config))]


def noise_heading(kind: str, noise: float, config: Config) -> str:
    return noise_label(noise) + (f" {kind_label(kind)}" if config.noise_kind[1:] and noise else "")


def records_of(table: pd.DataFrame) -> list[dict[str, object]]:
    return list(table.astype(object).where(table.notna(), "").to_dict("records"))


class Field:
    """The models of one kernel's table. Where none takes the kernel, it goes unmentioned."""

    def __init__(self, config: Config, kernel: str) -> None:
        self.models = [model.name for model in config.models_in(kernel)]
        free = set(self.models) & set(kernel_free(config))
        in_use = len(free) < len(self.models)
        self.outsiders: Collection[str] = free if in_use else ()
        self.with_kernel = f" with the {KERNELS[kernel]} kernel" if in_use else ""
        self.notes = [OWN_KERNEL_NOTE] if self.outsiders else []
        self.labels = {
            model: config.labels[model] + (OWN_KERNEL if model in self.outsiders else "")
            for model in self.models
        }

    @property
    def may_be_bold(self) -> list[bool]:
        return [model not in self.outsiders for model in self.models]
