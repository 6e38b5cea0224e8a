import pickle
from itertools import pairwise

import pytest

from markercheck.plots.style import new_figure, new_rows, render, styled, wrap

NAMES = ["residual_disease_after_surgery=not recorded", "A_LONG_GENE_SET_" * 4, "X" * 50, "a$b^$"]


@styled
def two_panels():
    figure, panels = new_rows(NAMES, 2)
    panels[0].set_xlabel(NAMES[-1])
    return figure


def test_a_name_breaks_between_its_words():
    assert wrap("residual_disease=not recorded", 12) == "residual_\ndisease=not\nrecorded"
    assert wrap("-0.98 to -0.11", 10) == "-0.98 to\n-0.11"


def test_panels_stack_on_a_phone():
    wide = two_panels()
    assert wide.narrow().axes[0].get_gridspec().get_geometry() == (2, 1)
    assert two_panels().axes[0].get_gridspec().get_geometry() == (1, 2)


@pytest.mark.parametrize("narrow", [False, True])
def test_long_names_are_whole_and_apart(narrow):
    figure = two_panels().narrow() if narrow else two_panels()
    figure.draw_without_rendering()
    labels = figure.axes[0].get_yticklabels()
    assert ["".join(label.get_text().split()) for label in labels] == [n.replace(" ", "") for n in NAMES]
    boxes = [label.get_window_extent() for label in labels]
    assert all(upper.y0 > lower.y1 for upper, lower in pairwise(boxes))
    assert min(box.x0 for box in boxes) >= 0


def test_a_figure_made_or_edited_by_hand_is_not_drawn_again():
    assert new_figure(2).narrow() is None
    figure = two_panels()
    render(figure, "png")
    assert figure.narrow() is not None
    assert pickle.loads(pickle.dumps(figure)).axes
    figure.axes[0].set_title("Mine")
    assert figure.narrow() is None
