from proofs.harness import Error, Proof

PROOFS = [
    Proof("other_name.py", Error("model.pth'"), "same_name.py"),
    Proof("lightning_last.py", Error("last.ckpt'"), "lightning_checkpoint.py"),
]
