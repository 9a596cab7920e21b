"""Loads a study's script and calls it. Bundled studies take the same way as a user's."""

from pathlib import Path
from typing import Any

from ..errors import InputError, OndaError
from ..players.importing import Script, import_script, user_traceback
from ..players.plain import chance


def load_study(path: Path) -> Script:
    script = import_script(path)
    if not callable(getattr(script.module, "study", None)):
        raise InputError(f"{path}: a study needs `def study(lab):`")
    return script


def run_study(study: Path | Script, lab: Any) -> Any:
    script = load_study(study) if isinstance(study, Path) else study
    try:
        with chance.restoring():
            chance.seed(lab.seed)
            return script.module.study(lab)
    except (OndaError, OSError):
        raise
    except Exception as error:
        raise OndaError(f"the study {script.path.name} failed:\n{user_traceback(error)}") from None
