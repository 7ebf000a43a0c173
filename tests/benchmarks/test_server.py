from dataclasses import replace

import pytest

from benchmarks.products.glossator import Glossator
from benchmarks.server.measuring import new_spans
from mlcore.errors import UserError
from mlcore.schema import Schema
from tests.benchmarks.test_editor import ZINC


def test_the_benchmark_notices_a_save_that_is_missing_and_reads_its_export():
    with Glossator.running() as site:
        [stored] = site.add_project("Own", Schema(), [ZINC], own=True)
        *saved, unsent = new_spans(stored, "Material", 4)
        save = site.client().saver(stored)
        for span in saved:
            save(span)
        site.check(stored, saved)
        with pytest.raises(UserError, match="does not hold"):
            site.check(stored, [*saved, unsent])

        gold, _ = site.add_project("Gold", Schema(), [ZINC, replace(ZINC, name="tin", items=())])
        assert site.spans_in(site.export(gold.project)) == [2, 0]
        commands = [" ".join(process.cmdline()) for process in site.web_processes()]
        assert any("granian" in one for one in commands)
        assert not any("celery" in one for one in commands)
