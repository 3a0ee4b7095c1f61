"""Entry point of the `bndegree` command and of `python -m bndegree`."""

import atexit
import gc
import signal

_GC_THRESHOLD = 100_000


def run_program() -> None:
    """Configure the process before the slow imports, and run the command line."""
    # The operating system ends the process even during a native call that never checks for
    # signals, such as a Graphviz layout. Blocks that need cleanup use `raise_on_interrupt`.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Garbage collection during imports takes a fifth of a short run.
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)
    from bndegree.cli.app import main

    main()


if __name__ == "__main__":
    run_program()
