import sys

from tmjax.cli import main

sys.exit(main())
