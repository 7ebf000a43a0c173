import pytest

from mlcore.progress import Pace


def test_the_time_left_forgets_a_quick_start():
    pace = Pace()
    guesses = [pace.seconds_left(now, 0.2 + now / 100 if now else 0.01) for now in range(41)]
    assert guesses[:4] == [None] * 4
    assert guesses[-1] == pytest.approx(40)


def test_the_time_left_grows_while_nothing_moves():
    pace = Pace()
    guesses = [pace.seconds_left(now, min(0.1 + now / 100, 0.2)) for now in range(100)]
    assert guesses[99] > guesses[50] > guesses[10]
