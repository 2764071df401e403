from proofs.harness import Error, Proof

PROOFS = [
    Proof(script, Error(text), "made_in_worker.py", cured=lambda run: run.value("trained"))
    for script, text in (
        ("captured_lock.py", "cannot pickle '_thread.lock' object"),
        ("file_in_config.py", "Cannot pickle files that are not opened for reading"),
        ("scripted_function.py", "ScriptFunction cannot be pickled"),
        ("writer_on_self.py", "Queue objects should only be shared"),
    )
]
