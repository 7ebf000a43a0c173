"""A row for each command. The files that they name are in the site's folder."""

import time

import psutil

from benchmarks.scale.sites import Figures, Site, empty_site

_BACKUP, _RESTORE = "backup site.zip --force", "restore site.zip"
COMMANDS = [
    "--help",
    "convert one.txt one.jsonl",
    "convert corpus.zip corpus.jsonl",
    "evaluate corpus.zip slips.jsonl",
    "alignment tenth.jsonl",
    "serve",
    "worker suggest",
    "export Scale gold.zip --format brat",
    "predict Scale few.jsonl predicted",
    "train Small",
    _BACKUP,
    _RESTORE,
    "createsuperuser --noinput --username second --email second@example.org",
    "reindex",
    "import Empty corpus.zip --gold",
]


def time_command(site: Site, line: str) -> Figures:
    site.forget_texts()
    if line.startswith(("serve", "worker")):
        return _time_start(site, line)
    if line != _RESTORE:
        return site.metered(site.program, *line.split())
    if not (backup := site.folder / "site.zip").exists():
        site.run(site.program, *_BACKUP.split())
    with empty_site(site.server) as other:
        return other.metered(site.program, "restore", backup)


def start_worker(site: Site) -> None:
    site.spawn(site.program, "worker", "suggest")
    site.wait_until(lambda: site.request("GET", "/healthz").json()["workers"]["suggest"], "idles")


def _time_start(site: Site, line: str) -> Figures:
    """Until it answers, or has reported for work. The memory is its largest process's then."""
    if line != "serve":
        site.start()
    start = time.perf_counter()
    if line == "serve":
        site.start()
    else:
        start_worker(site)
    seconds, process = time.perf_counter() - start, psutil.Process(site.processes[-1].pid)
    sizes = [one.memory_info().rss for one in (process, *process.children(recursive=True))]
    site.stop()
    return {"seconds": seconds, "megabytes": max(sizes) / 2**20}
