"""A job's totals on disk: one JSON file with a checksum, written atomically."""

import base64
import hashlib
import json
import sys
import zlib
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from ..loading.fallback import tell_once
from .behaviour import FIRST_RELEASE, behaviour
from .jobs import Job, Totals

CHECKPOINT_FORMAT = 1
_ROW_TYPE = "<i2"


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.checkpoint.json"

    def save(self, name: str, totals: Totals) -> None:
        content = {
            "format": CHECKPOINT_FORMAT,
            "name": name,
            "engine": behaviour(),
            "deals": totals.deals,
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
        try:
            content = json.loads(path.read_bytes())
            intact = content.pop("sha256") == _checksum(content) and content["name"] == name
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            intact = False
        if not intact:
            print(f"The checkpoint {path} is damaged, so its games are played again.", file=sys.stderr)
            return totals
        if content["format"] > CHECKPOINT_FORMAT:
            raise InputError(f"{path} has format {content['format']}: it needs a newer onda_sim")
        then = content.get("engine", FIRST_RELEASE)
        if any(then.get(rules, digest) != digest for rules, digest in behaviour().items()):
            tell_once(
                f"the checkpoints in {self.folder} are of an engine that plays differently, so all is played again."
            )
            return totals
        totals.deals = content["deals"]
        for index, *moments in content["cells"]:
            totals.cells[index] = moments
        if content["rows"] is not None and job.observer:
            rows = np.frombuffer(zlib.decompress(base64.b64decode(content["rows"])), _ROW_TYPE)
            totals.row_parts = [rows.reshape(-1, job.observer.row_width)]
        return totals
