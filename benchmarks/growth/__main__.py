"""python -m benchmarks.growth [GROUP...]"""

import sys

from benchmarks.growth import files, selectors, soak

GROUPS = {
    "selectors": selectors.growth,
    "largest": selectors.largest,
    "dynamic": selectors.dynamic,
    "reading": files.reading,
    "fitting": files.fitting,
    "predicting": files.predicting,
    "soak": soak.soak,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or GROUPS:
        GROUPS[name]()
