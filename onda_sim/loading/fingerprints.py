"""Tells players and questions apart, in one process and in checkpoints. Equal fingerprints mean equal play."""

import contextlib
import inspect
import io
import linecache
import threading
import types
import uuid
from pathlib import Path
from typing import Any

from ..jit.dependencies import CodeDependencies, bytecode, code_objects
from .inputs import digest_of

# Stored digests hold the content of files so named. `Inputs` watches files of every name.
DATA_SUFFIXES = (".npy", ".npz", ".pt", ".pth", ".pkl", ".pickle", ".joblib", ".onnx", ".safetensors", ".json")
_STORED_HOMES = {"onda_sim.agent.network": "onda_sim.jit.network"}
_DECIDES_NOTHING = (io.IOBase, type(threading.Lock()), type(threading.RLock()))
_tokens: dict[int, tuple[Any, str]] = {}  # holding the object keeps its id from being reused


def _source(code: types.CodeType) -> Any:
    """Lines cannot tell a lambda from its neighbour, nor where it ends. There the bytecode counts too."""
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    if not lines:
        return bytecode(code)
    block = inspect.getblock(lines)
    last_line = max(line or 0 for one in code_objects(code) for *_, line in one.co_lines())
    is_cut = last_line >= code.co_firstlineno + len(block)
    has_neighbour = code.co_name == "<lambda>" and "".join(block).count("lambda") > 1
    return [block, bytecode(code)] if is_cut or has_neighbour else block


class Fingerprint(CodeDependencies):
    """An object that cannot be looked into, such as a C library's model, equals only itself.

    With `origin`, which says all that the code was loaded from, it equals another of the same origin.
    """

    def __init__(self, *roots: Any, origin: Any = None) -> None:
        self._origin = origin
        self._files: set[str] = set()
        super().__init__(*roots)

    @property
    def source_digest(self) -> str:
        """Of the source text: a new version of Python does not change it, so it may be stored."""
        return self._digest_with([_source(function.__code__) for function in self.functions])

    def _home_of(self, value: Any) -> Any:
        return _STORED_HOMES.get(super()._home_of(value), super()._home_of(value))

    def _add_opaque(self, value: Any) -> None:
        if not isinstance(value, _DECIDES_NOTHING):
            self._note(self._origin or _tokens.setdefault(id(value), (value, uuid.uuid4().hex))[1])

    def _add_constant(self, value: Any) -> None:
        if isinstance(value, str | Path) and str(value).endswith(DATA_SUFFIXES):
            for folder in dict.fromkeys([Path(), *(Path(one.__code__.co_filename).parent for one in self.functions)]):
                with contextlib.suppress(OSError, ValueError):
                    digest = (folder / value).is_file() and digest_of(str(folder / value))
                    if digest and digest not in self._files:  # the same wherever the command is given
                        self._files.add(digest)
                        self._note(bytes.fromhex(digest))
