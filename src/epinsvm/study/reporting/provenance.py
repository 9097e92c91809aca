"""The step that records the resolved config, the versions and the data digests."""

import json
from pathlib import Path
from typing import Any


def run(
    inputs: list[Path], outputs: list[Path], config: dict[str, Any], versions: dict[str, str]
) -> None:
    summaries = [json.loads(path.read_text(encoding="utf-8")) for path in inputs]
    record = {
        "config": config,
        "versions": versions,
        "data": {facts["name"]: facts["digest"] for facts in summaries},
    }
    outputs[0].write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
