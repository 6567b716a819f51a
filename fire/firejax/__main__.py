import sys

from firejax.cli import main

sys.exit(main())
