"""What the fuzz tests share. `WEIR_FUZZ_EXAMPLES` asks for a longer run."""

import os

from hypothesis import HealthCheck, settings, strategies as st

fuzz = settings(
    max_examples=int(os.environ.get("WEIR_FUZZ_EXAMPLES", "25")),
    suppress_health_check=[HealthCheck.too_slow],
)

TEXT = st.text('ab1 ,:"\\[]{}\n\ré😀\0', max_size=6)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


def spliced(pieces, most=30):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@st.composite
def mutated(draw, content, pieces=None):
    """With a few stretches overwritten, taken out or put in."""
    pieces = st.binary(max_size=4) if pieces is None else pieces
    for _ in range(draw(st.integers(1, 3))):
        at, piece = draw(st.integers(0, len(content))), draw(pieces)
        gone = draw(st.just(len(piece)) | st.integers(0, 4))
        content = content[:at] + piece + content[at + gone :]
    return content
