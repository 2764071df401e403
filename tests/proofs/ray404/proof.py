from proofs.harness import Error, Fix, Proof


def lacks(owner, name):
    return Error(f"'{owner}' object has no attribute '{name}'")


PROOFS = [
    Proof(
        "module.py",
        lacks("Linear", "module"),
        Fix.SAFE,
        cured=lambda run: run.value("keys") == ["weight", "bias"],
    ),
    Proof(
        "device.py",
        lacks("Linear", "device"),
        Fix.SAFE,
        cured=lambda run: run.value("device") == "cpu",
    ),
    Proof(
        "set_epoch.py",
        lacks("RandomSampler", "set_epoch"),
        Fix.SAFE,
        cured=lambda run: run.value("batches") == 4,
    ),
    Proof(
        "own_method.py",
        lacks("DistributedDataParallel", "size"),
        "own_method_unwrapped.py",
        cured=lambda run: run.values("size") == [3, 3],
    ),
    Proof(
        "submodule.py",
        lacks("DistributedDataParallel", "encoder"),
        "submodule_unwrapped.py",
        cured=lambda run: run.values("size") == [3, 3],
    ),
]
