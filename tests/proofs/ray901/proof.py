from proofs.harness import Error, Proof

PROOFS = [
    Proof("count.py", Error("has no attribute 'count'"), "counted_on_driver.py"),
    Proof("length_of_batches.py", Error("has no len()"), "counted_on_driver.py"),
]
