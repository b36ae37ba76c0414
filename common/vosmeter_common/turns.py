"""Where long work can be paused or stopped: before each kernel call.

The server's workers use it to share themselves within one costly frame. Elsewhere it does nothing.
"""

import threading
from collections.abc import Callable


class _Current(threading.local):
    checkpoint: Callable[[], object] = staticmethod(lambda: None)
    """May wait while other work goes first, or raise a BaseException that ends this thread's work."""


current = _Current()
