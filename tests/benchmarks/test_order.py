from benchmarks.effort.order import Point, reaching

CURVE = [Point(20, 400, 30), Point(50, 1000, 40), Point(100, 2000, 38)]


def test_an_f1_is_reached_where_the_curve_first_crosses_it():
    assert reaching(CURVE, 35) == Point(35, 700, 35)
    assert reaching(CURVE, 25) == CURVE[0]
    assert reaching(CURVE, 41) is None
