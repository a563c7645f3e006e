"""`python -m textcat_index` is the `textcat` command."""

from textcat_index.cli.main import main

if __name__ == "__main__":
    main()
