"""Scrolling through blocks of any heights."""

from hypothesis import given
from hypothesis import strategies as st

from clikae.board.widgets.viewport import Viewport

HEIGHTS = st.lists(st.sampled_from([1, 1, 2, 3, 9, 40]), min_size=1, max_size=15)


def viewport_of(heights, rows):
    viewport = Viewport(heights.__getitem__)
    viewport.count = len(heights)
    viewport.height = rows
    return viewport


def all_lines(heights):
    return [(block, line) for block, height in enumerate(heights) for line in range(height)]


@given(
    HEIGHTS,
    st.integers(4, 20),
    st.lists(st.tuples(st.sampled_from(["step", "scroll", "go_to"]), st.integers(-25, 25))),
)
def test_the_view_is_always_a_full_run_of_lines_with_the_cursor_in_it(heights, rows, moves):
    viewport = viewport_of(heights, rows)
    everything = all_lines(heights)
    for move, amount in moves:
        getattr(viewport, move)((1 if amount > 0 else -1) if move == "step" else amount)
        shown = viewport.lines()
        start = everything.index(shown[0])
        assert shown == everything[start : start + rows]
        assert len(shown) == min(rows, len(everything))
        assert viewport.cursor in {block for block, _ in shown}
        assert {block for block, _ in shown} <= set(viewport.around_cursor(heights.__getitem__, 0))


@given(HEIGHTS, st.integers(4, 20), st.sampled_from([1, -1]), st.booleans())
def test_going_one_way_shows_every_line(heights, rows, direction, by_pages):
    viewport = viewport_of(heights, rows)
    viewport.is_at_end = direction < 0
    seen = set(viewport.lines())
    for _ in range(sum(heights)):
        viewport.scroll(direction * (rows - 2)) if by_pages else viewport.step(direction)
        seen.update(viewport.lines())
    assert seen == set(all_lines(heights))
    assert viewport.cursor == (len(heights) - 1 if direction > 0 else 0)
    assert viewport.is_at_end == (direction > 0)
