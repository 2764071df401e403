"""Stands in for a torchvision dataset, which downloads unless the whole file is there."""

import sys
import time
import types
from pathlib import Path


class MNIST:
    def __init__(self, root, download):
        archive = Path(root, "archive")
        if download and not (archive.exists() and archive.read_text() == "first second"):
            start = time.time()
            archive.parent.mkdir(exist_ok=True)
            archive.write_text("first")
            time.sleep(3)
            archive.write_text("first second")
            print("download:", (start, time.time()))


sys.modules["torchvision"] = types.ModuleType("torchvision")
sys.modules["torchvision.datasets"] = types.ModuleType("torchvision.datasets")
sys.modules["torchvision.datasets"].MNIST = MNIST
