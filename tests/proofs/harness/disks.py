"""The folders that stand for the disks of a cluster's nodes, and for the volume that they share."""

import shutil
from collections.abc import Iterable
from pathlib import Path


def wipe_disks(root: Path, nodes: int, needed: Iterable[Path]) -> None:
    """`needed` is what the sandbox runs from, which must stay in sight if it is under a disk."""
    needed = [each for path in needed for each in (path.absolute(), path.resolve())]

    def entries_of(covered: str) -> set[str]:
        return {path.parts[2] for path in needed if Path(covered) in path.parents}

    _wipe(root / "disks" / "mnt", mount_points=entries_of("/mnt"))
    for node in range(nodes):
        disk = root / "disks" / str(node)
        _wipe(disk / "tmp", mount_points=entries_of("/tmp"))
        _wipe(disk / "tmpdir")
        _wipe(disk / "home")
        keep_ray_from_asking_for_its_cloud(disk / "home")


def keep_ray_from_asking_for_its_cloud(home: Path) -> None:
    (home / "ray_bootstrap_config.yaml").write_text("{}")


def _wipe(folder: Path, mount_points: Iterable[str] = ()) -> None:
    """The folder stays, since removing either end of a mount would undo it."""
    kept = {folder / name for name in mount_points}
    for each in (folder, *kept):
        each.mkdir(parents=True, exist_ok=True)
    for entry in set(folder.iterdir()) - kept:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink()
