"""Sets the LLVM code beside NumPy. Each compiled function tries many operations, as compiling is slow."""

from itertools import product

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from markercheck._kernels import lanes
from markercheck._kernels.lanes import LANES, WIDTH, by_lane

compiled = numba.njit(error_model="numpy")
EDGES = [0.0, -0.0, 1.0, -1.0, 0.1, -3.7, 5e-324, 1e-300, 1.7e308, -1.7e308, np.inf, -np.inf, np.nan]
# Thirteen values in twelve lanes: every pair of them meets in every lane.
A, B = np.tile(np.transpose(list(product(EDGES, repeat=2))), WIDTH)


@pytest.fixture(params=[np.dtype(float), LANES], ids=["floats", "lanes"])
def dtype(request):
    return request.param


def assert_identical(ours, expected):
    """Equal, down to the sign of a zero."""
    assert_array_equal(ours, expected)
    assert_array_equal(np.signbit(ours[ours == 0]), np.signbit(expected[ours == 0]))


def results(function, count, dtype, *operands):
    out = np.full((count, np.size(operands[0])), 99.0)
    function(*(np.ravel(operand).view(dtype) for operand in operands), out.view(dtype))
    return out


@compiled
def arithmetic(first, second, out):
    for i in range(len(first)):
        a, b = first[i], second[i]
        for k, value in enumerate((a + b, a - b, a * b, a / b)):
            out[k, i] = value
        total = difference = times = ratio = a
        total += b
        difference -= b
        times *= b
        ratio /= b
        for k, value in enumerate((total, difference, times, ratio)):
            out[4 + k, i] = value


def test_arithmetic_is_numpys(dtype):
    with np.errstate(all="ignore"):
        expected = np.array([A + B, A - B, A * B, A / B] * 2)
    assert_identical(results(arithmetic, 8, dtype, A, B), expected)


@compiled
def with_numbers(first, out):
    for i in range(len(first)):
        a = first[i]
        on_either_side = (a + 0.3, 0.3 + a, a - 3, 3 - a, a * (i < 0), (i >= 0) * a, a / 0.3, 3 / a)
        for k, value in enumerate(on_either_side):
            out[k, i] = value


def test_a_float_an_integer_or_a_boolean_fills_every_lane():
    with np.errstate(all="ignore"):
        expected = np.array([A + 0.3, 0.3 + A, A - 3, 3 - A, A * 0, A, A / 0.3, 3 / A])
    assert_identical(results(with_numbers, 8, LANES, A), expected)


@compiled
def choices(first, second, out):
    for i in range(len(first)):
        a, b = first[i], second[i]
        out[0, i] = lanes.larger(a, b)
        out[1, i] = lanes.smaller(a, b)
        out[2, i] = lanes.clip(a, 2.0)


def test_larger_smaller_and_clip_give_the_second_operand_for_nan(dtype):
    clipped = np.where(np.isnan(A), 2, np.clip(A, -2, 2))
    expected = np.array([np.where(A > B, A, B), np.where(A < B, A, B), clipped])
    assert_identical(results(choices, 3, dtype, A, B), expected)


@compiled
def comparisons(first, second, out):
    for i in range(len(first)):
        a, b = first[i], second[i]
        out[0, i] = lanes.exceeds(a, b)
        out[1, i] = lanes.exceeds(a, 0.5)
        out[2, i] = lanes.exceeds(0.5, b)


def test_exceeds_sees_any_one_lane(dtype):
    pairs = np.array(list(product(EDGES, repeat=2)))
    # Each pair stands alone in each lane, among lanes that exceed nothing.
    a, b = (
        np.where(np.eye(WIDTH), side[:, None, None], 0.5).reshape(-1, dtype.itemsize // 8) for side in pairs.T
    )
    ours = results(comparisons, 3, dtype, a, b).reshape(3, len(a), -1)[:, :, 0]
    assert_array_equal(ours, np.reshape([a > b, a > 0.5, b < 0.5], (3, len(a), -1)).any(axis=2))


@compiled
def log_and_exp(first, out):
    for i in range(len(first)):
        out[0, i] = lanes.log(first[i])
        out[1, i] = lanes.exp(first[i])


def test_log_is_numpys(dtype):
    x = np.concatenate([B, np.geomspace(1e-300, 1e300, 100 * WIDTH)])
    with np.errstate(all="ignore"):
        assert_allclose(results(log_and_exp, 2, dtype, x)[0], np.log(x), rtol=1e-15)


def test_exp_is_as_accurate_as_it_says(dtype):
    # The series is at its worst halfway between two powers of two.
    halfway = (np.arange(-1008, 1008) + 0.5) * np.log(2)
    x = np.concatenate([halfway, np.linspace(-700, 700, 1000 * WIDTH), np.geomspace(1e-320, 1, 10 * WIDTH)])
    assert_allclose(results(log_and_exp, 2, dtype, x)[1], np.exp(x), rtol=1e-13)
    exact = results(log_and_exp, 2, dtype, np.resize([0.0, -0.0, np.nan], WIDTH))[1]
    assert_array_equal(exact, np.resize([1, 1, np.nan], WIDTH))


@compiled
def running_totals(source, rows, target):
    total = 0.0
    for i, row in enumerate(rows):
        total += source[row]
        target[2 * i] = total


def test_a_total_starts_as_a_number_and_touches_one_element_at_any_alignment(dtype):
    width, rows = dtype.itemsize // 8, np.array([4, 0, 2])
    source = np.random.default_rng(0).normal(size=(5, width))
    for offset in range(4):
        memory, expected = np.zeros((2, 10 * WIDTH))
        running_totals(source.ravel().view(dtype), rows, memory[offset : offset + 5 * width].view(dtype))
        expected[offset : offset + 5 * width].reshape(5, width)[::2] = source[rows].cumsum(axis=0)
        assert_array_equal(memory, expected)


@compiled
def copy_lane(array, source, target):
    by_lane(array)[:, target] = by_lane(array)[:, source]
    return by_lane(array).shape


def test_by_lane_is_the_same_view_in_python_and_in_a_kernel():
    numbers = np.arange(7.0 * WIDTH).reshape(7, WIDTH)
    array = numbers.flatten().view(LANES)
    assert copy_lane(array, 2, 9) == numbers.shape
    numbers[:, 9] = numbers[:, 2]
    assert_array_equal(by_lane(array), numbers)


def test_new_arrays_are_aligned_and_apart(dtype):
    lengths = [1, 0, 2, 1001, 8]
    arrays = lanes.new_arrays(dtype, *lengths)
    assert [(len(array), array.dtype) for array in arrays] == [(length, dtype) for length in lengths]
    for array in arrays:
        assert array.ctypes.data % 64 == 0
        assert not array.view(float).any()
        array.view(float)[:] = 1
