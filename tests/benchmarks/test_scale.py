from benchmarks.scale import coverage


def test_every_address_job_and_command_has_a_row():
    assert coverage.untimed() == []


def test_one_that_lacks_its_row_is_named(monkeypatch):
    monkeypatch.setattr(coverage, "COMMANDS", [one for one in coverage.COMMANDS if one != "serve"])
    monkeypatch.setattr(coverage, "JOBS", [one for one in coverage.JOBS if one.kind != "rank"])
    for name, line in (("PAGES", "GET /healthz"), ("ENDPOINTS", "POST /api/v1/projects/")):
        rest = [call for call in getattr(coverage, name) if call.line != line]
        monkeypatch.setattr(coverage, name, rest)
    lacking = ["/healthz", "POST /api/v1/projects/", "glossator serve", "the rank job"]
    assert coverage.untimed() == lacking
