"""What every fix is made of. A rule's own fix lies with its family, in `fix_*.py`."""
