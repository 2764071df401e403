"""One file for each library, with its `LIBRARY` record. `knowledge/known.py` finds them all."""
