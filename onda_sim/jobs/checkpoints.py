"""A job's totals on disk: one JSON file with a checksum, written atomically."""

import base64
import hashlib
import json
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from ..loading.fallback import tell_once
from ..loading.fingerprints import DATA_SUFFIXES
from ..loading.inputs import changed
from .behaviour import FIRST_RELEASE, behaviour
from .jobs import Job, Totals

CHECKPOINT_FORMAT = 2
_ROW_TYPE = "<i8"


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _sources(job: Job) -> list[str]:
    return sorted({digest for script in job.scripts for digest in script.own_sources.values()})


def _is_of_the_same_inputs(content: dict[str, Any], job: Job) -> bool:
    """An older checkpoint does not list them, so it serves only players whose data is all in its key."""
    if "inputs" in content:
        return not changed(content["inputs"]) and content["sources"] in ([], _sources(job))
    return not any(
        digest and not name.endswith(DATA_SUFFIXES) and one.strategy.refusal
        for bot in job.bots
        for one in bot.family()
        for name, digest in one.strategy.script.inputs.digests.items()
    )


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.checkpoint.json"

    def _stored(self, path: Path) -> dict[str, Any] | None:
        """None if it is damaged."""
        try:
            content = json.loads(path.read_bytes())
            return content if content.pop("sha256") == _checksum(content) else None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None

    def are_of_other_data(self) -> bool:
        """Whether a file that plain Python has read for any of them has changed since."""
        stored = map(self._stored, self.folder.glob("*.checkpoint.json"))
        return any(changed(content.get("inputs", {})) for content in stored if content)

    def save(self, name: str, totals: Totals, plain: Job | None = None) -> None:
        """`plain` is the job, if it has plain Python. That can depend on more than its key says."""
        inputs = plain.inputs() if plain else []
        content = {
            "format": CHECKPOINT_FORMAT,
            "name": name,
            "engine": behaviour(),
            "deals": totals.deals,
            "inputs": {file: digest for one in inputs for file, digest in one.digests.items()},
            "sources": _sources(plain) if plain else [],
            "cells": [[index, *moments] for index, moments in enumerate(totals.cells.tolist()) if moments[0]],
            "rows": base64.b64encode(zlib.compress(totals.rows.astype(_ROW_TYPE).tobytes(), 1)).decode()
            if totals.row_parts
            else None,
        }
        write_atomically(self._path(name), json.dumps({**content, "sha256": _checksum(content)}, separators=(",", ":")))

    def load(self, name: str, job: Job) -> Totals:
        """What was played so far: nothing, if the file is missing or damaged."""
        totals, path = Totals.empty(job.cells), self._path(name)
        if not path.exists():
            return totals
        content = self._stored(path)
        if content is None or content.get("name") != name:
            print(f"The checkpoint {path} is damaged, so its games are played again.", file=sys.stderr)
            return totals
        if content["format"] > CHECKPOINT_FORMAT:
            raise InputError(f"{path} has format {content['format']}: it needs a newer onda_sim")
        if content["format"] == 1 and content["rows"] is not None:  # it cut each word of a row to 16 bits
            return totals
        then = content.get("engine", FIRST_RELEASE)
        if any(then.get(rules, digest) != digest for rules, digest in behaviour().items()):
            tell_once(
                f"the checkpoints in {self.folder} are of an engine that plays differently, so all is played again."
            )
            return totals
        if not _is_of_the_same_inputs(content, job):
            return totals
        totals.deals = content["deals"]
        for index, *moments in content["cells"]:
            totals.cells[index] = moments
        if content["rows"] is not None and job.observer:
            rows = np.frombuffer(zlib.decompress(base64.b64decode(content["rows"])), _ROW_TYPE)
            totals.row_parts = [rows.reshape(-1, job.observer.row_width)]
        return totals
