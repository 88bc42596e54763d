"""Coverage-guided fuzzing of both scanners and what is built on them. Start it with `fuzz/run`."""

import sys

import atheris

with atheris.instrument_imports(include=["whoosh_htmlstrip"]):
    from tests import invariants
    from tests.strategies import OPTIONS, PIECES

PIECE_MARKER = 0x80
# Each input gets one of these, since Python under ASan is slow.
SLOWER_CHECKS = [
    invariants.spans_are_ordered_and_in_range,
    invariants.lookups_agree,
    invariants.tokens_are_in_range,
    invariants.marks_come_out_cleanly,
]


def page_from(data: bytes) -> str:
    """ASCII bytes stand for themselves, and the others pick pieces of markup and wide text."""
    pieces, remaining = [], iter(data)
    for byte in remaining:
        if byte < PIECE_MARKER:
            pieces.append(chr(byte))
        else:
            pieces.append(PIECES[(byte << 8 | next(remaining, 0)) % len(PIECES)])
    return "".join(pieces)


def check(data: bytes) -> None:
    if not data:
        return
    options = {
        name: value for bit, (name, value) in enumerate(OPTIONS.items()) if data[0] >> bit & 1
    }
    source = page_from(data[1:])
    invariants.scanners_agree(source, options)
    SLOWER_CHECKS[len(data) % len(SLOWER_CHECKS)](source, options)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
