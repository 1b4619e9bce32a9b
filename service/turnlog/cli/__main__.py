import sys

from turnlog.cli.main import main

if __name__ == "__main__":  # A history worker imports this file too.
    sys.exit(main())
