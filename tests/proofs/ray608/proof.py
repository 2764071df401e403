from proofs.harness import NEWEST, RAY_2_7, Error, Fix, Proof

PROOFS = [
    Proof(
        "bare_import.py",
        Error("module 'ray' has no attribute 'train'"),
        Fix.SAFE,
        fresh_imports=True,
    ),
    Proof(
        "train_without_torch.py",
        Error("module 'ray.train' has no attribute 'torch'"),
        Fix.SAFE,
        needs_cluster=False,
    ),
]
