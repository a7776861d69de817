"""`python -m mpvsm_db` is the `mpvsm` command."""

from .cli import main

if __name__ == "__main__":
    main()
