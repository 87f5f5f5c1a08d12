"""Compiles the kernel into a folder: python -m lagwise.kernel FOLDER"""

import os
import sys

os.environ["NUMBA_CACHE_DIR"] = sys.argv[1]

from lagwise.kernel.warm_up import compile_kernel  # numba reads the folder on import

compile_kernel()
