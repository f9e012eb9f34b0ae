import sys

from pymldr.cli import main

sys.exit(main())
