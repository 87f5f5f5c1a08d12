import sys

from lagwise.cli import main

sys.exit(main())
