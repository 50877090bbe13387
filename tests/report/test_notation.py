import math

from linkagelab import notation


def test_numbers_keep_three_significant_digits_at_any_scale():
    values = [0, 0.99996, -0.012345, 12.345, 123456.7, 1.2345e-9, math.nan]
    written = ["0", "1.00", "-0.0123", "12.3", "123,457", "1.23e-09", ""]
    assert list(map(notation.number, values)) == written
    assert notation.number(-0.001, 2) == "0.00"


def test_p_values_show_on_which_side_of_the_threshold_they_lie():
    assert list(map(notation.p_value, [1e-9, 0.046, 0.054, 1])) == [
        "< 0.001",
        "0.046",
        "0.054",
        "1.00",
    ]
