"""`python -m raylint`."""

from raylint.cli import run

if __name__ == "__main__":
    run()
