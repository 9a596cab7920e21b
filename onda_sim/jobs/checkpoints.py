"""A job's totals on disk: one JSON file with a checksum, written atomically.

Compiled code is known by its digest, so its checkpoint is always good. Plain Python may have read anything. Its
checkpoint is used only if the user says to resume.
"""

import base64
import collections
import hashlib
import json
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import write_atomically
from .jobs import Job, Totals

CHECKPOINT_FORMAT = 2  # format 1 cut each word of a row to 16 bits
_ROW_TYPE = "<i8"


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _stored(path: Path) -> dict[str, Any] | None:
    """A checkpoint's content; None if it is damaged."""
    try:
        content = json.loads(path.read_bytes())
        return content if content.pop("sha256") == _checksum(content) else None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


class Checkpoints:
    """The checkpoints of one pass over a study. Each `stage` keeps those of plain Python apart."""

    def __init__(self, folder: Path, resume: bool = False, stage: str = "") -> None:
        self.folder, self.resume, self._stage = folder, resume, stage
        self._plain_jobs = collections.Counter[str]()

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.checkpoint.json"

    @property
    def has_plain(self) -> bool:
        """Whether plain Python has played in this folder."""
        return bool(self._plain_jobs) or any(self.folder.glob("*-plain-*.checkpoint.json"))

    def plain_name(self, job: Job) -> str:
        """A name for the next job with plain Python. Two of one key may differ, so they are counted."""
        self._plain_jobs[job.key] += 1
        return f"{job.key}-plain-{self._stage}{self._plain_jobs[job.key]}"

    def save(self, name: str, totals: Totals) -> None:
        rows = zlib.compress(totals.rows.astype(_ROW_TYPE).tobytes(), 1) if totals.row_parts else None
        content = {
            "format": CHECKPOINT_FORMAT,
            "name": name,
            "deals": totals.deals,
            "cells": [[index, *moments] for index, moments in enumerate(totals.cells.tolist()) if moments[0]],
            "rows": rows and base64.b64encode(rows).decode(),
        }
        write_atomically(self._path(name), json.dumps({**content, "sha256": _checksum(content)}, separators=(",", ":")))

    def load(self, name: str, job: Job, deals: int) -> tuple[str, Totals]:
        """What was played of a job's first so many deals, and the name under which to go on."""
        totals, path = Totals.empty(job.cells), self._path(name)
        if not path.exists():
            return name, totals
        content = _stored(path)
        if content is None or content.get("name") != name:
            print(f"The checkpoint {path} is damaged, so its games are played again.", file=sys.stderr)
            return name, totals
        if content["format"] > CHECKPOINT_FORMAT:
            raise InputError(f"{path} has format {content['format']}: it needs a newer onda_sim")
        if content["format"] < CHECKPOINT_FORMAT:
            return name, totals
        if content["deals"] > deals:  # sums cannot be taken apart, and the longer run is kept
            return self.load(f"{name}-{deals}", job, deals)
        totals.deals = content["deals"]
        for index, *moments in content["cells"]:
            totals.cells[index] = moments
        if content["rows"] is not None and job.observer:
            rows = np.frombuffer(zlib.decompress(base64.b64decode(content["rows"])), _ROW_TYPE)
            totals.row_parts = [rows.reshape(-1, job.observer.row_width)]
        return name, totals
