from proofs.harness import Error, Proof

PROOFS = [Proof("wrapper_saved.py", Error("Unexpected key(s) in state_dict"), "module_saved.py")]
