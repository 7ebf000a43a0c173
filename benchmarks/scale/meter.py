"""Runs a command, and writes its seconds and its largest process's peak memory to meter.json.

Linux starts a child's peak at its parent's, so this is a process of its own with few imports.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    seconds = time.perf_counter() - start
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open("meter.json", "w") as file:  # noqa: PTH123
        file.write(f'{{"seconds": {seconds}, "megabytes": {megabytes}}}')
    sys.exit(os.waitstatus_to_exitcode(status))
