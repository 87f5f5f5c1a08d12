"""Compiles the kernel into a folder: python -m lagwise.sarima.kernel FOLDER"""

import os
import sys

os.environ["NUMBA_CACHE_DIR"] = sys.argv[1]

from lagwise.sarima.kernel.warm_up import compile_kernel  # numba reads the folder on import

compile_kernel()
