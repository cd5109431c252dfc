"""The command line for tests in another process, with the savings that conftest.py makes."""

import sys

from wekaens.cli.main import main

if __name__ == "__main__":
    if "run" in sys.argv:
        from wekaens.bridge import jvm
        from wekaens.report import page, paper

        jvm._FLAGS += ("-XX:TieredStopAtLevel=1",)
        page.render = paper.render = lambda *_: {"png": b"", "pdf": b""}
    main()
