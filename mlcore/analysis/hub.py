"""Downloads from the Hugging Face hub, once, and without hanging on a closed network."""

import logging
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 10


def download(repository: str, needed: Callable[[list[str]], list[str]]) -> Path | None:
    """The folder of a repository, or None. `needed` picks patterns, given its files' names.

    After one whole download the network is never asked again.
    """
    import huggingface_hub as hub  # Slow to import, and seldom needed.
    from huggingface_hub.utils.tqdm import disable_progress_bars

    # The hub's cache also keeps broken-off downloads, so a whole one is noted here.
    note = Path(hub.constants.HF_ASSETS_CACHE, "glossator", quote(repository, safe=""))
    try:
        if note.is_file() and _is_whole(folder := Path(note.read_text("utf-8"))):
            return folder
        # The download's own first request has no timeout.
        listing = hub.model_info(repository, timeout=_TIMEOUT_SECONDS).siblings or []
        patterns = needed([file.rfilename for file in listing])
        disable_progress_bars()  # They would break into a command's own.
        folder = Path(hub.snapshot_download(repository, allow_patterns=patterns))
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(str(folder), "utf-8")
    except Exception as error:  # The hub's errors share no base class across its HTTP clients.
        logger.info("Could not download %s: %s", repository, error)
        return None
    return folder


def _is_whole(folder: Path) -> bool:
    """Its files are links into the hub's cache, which a user may have cleared."""
    return folder.is_absolute() and folder.is_dir() and all(p.exists() for p in folder.rglob("*"))
