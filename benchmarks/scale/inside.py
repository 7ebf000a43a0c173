"""What the benchmark does with a site's own settings. Each answer is printed as JSON.

`python -m benchmarks.scale.inside fill STEP COUNT`, `... steps`, `... work`, `... cancel`, and
`... untimed`.
"""

import json
import os
import sys
import time

import django


def answer(arguments: list[str]) -> object:
    from annotator.models import Job
    from benchmarks.scale import coverage, filling

    match arguments:
        case ["steps"]:
            return list(filling.STEPS)
        case ["fill", step, count]:
            return filling.STEPS[step](int(count))
        case ["work"]:
            start = time.perf_counter()
            return {"kinds": filling.run_jobs(), "seconds": time.perf_counter() - start}
        case ["cancel"]:
            return Job.objects.filter(state__in=Job.OPEN_STATES).update(state=Job.State.CANCELLED)
        case ["untimed"]:
            return coverage.untimed()
    raise SystemExit(__doc__)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    print(json.dumps(answer(sys.argv[1:])))
