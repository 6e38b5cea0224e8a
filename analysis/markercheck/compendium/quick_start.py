"""Settings that save our own processes seconds. A user's Python session is never given them."""

import atexit
import gc
import sys


def quicken() -> None:
    """Call this before anything large is imported."""
    # Reading a notebook would build this grammar of web addresses, which is optional and never used.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Libraries make a million lasting objects, which Python would search for cycles many times, and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
