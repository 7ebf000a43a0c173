from mlcore.analysis.cache import Cache


def test_an_entry_belongs_to_its_maker_and_text(tmp_path):
    Cache(tmp_path).put("parser", "\ud800 text", b"value")
    cache = Cache(tmp_path)
    assert cache.get("parser", "\ud800 text") == b"value"
    assert cache.get("encoder", "\ud800 text") is cache.get("parser", "text") is None


def test_the_oldest_entries_go_at_the_size_limit(tmp_path):
    cache = Cache(tmp_path, megabytes=5)
    for number in range(150):
        cache.put("encoder", str(number), bytes(100_000))
    assert (tmp_path / "cache.db").stat().st_size < 5_500_000
    assert cache.get("encoder", "0") is None
    assert cache.get("encoder", "149")


def test_a_damaged_cache_only_misses(tmp_path):
    (tmp_path / "cache.db").write_bytes(b"no database" * 100)
    cache = Cache(tmp_path)
    cache.put("parser", "text", b"value")
    assert cache.get("parser", "text") is None
