from proofs.harness import NEWEST, NEWEST_V1, Error, Proof

PROOFS = [
    Proof("wrong_name.py", Error(text), "right_name.py", [on], lambda run: run.value("rows") == 3)
    for on, text in (
        (NEWEST, "Dataset shard for 'valid' not found"),
        (NEWEST_V1, "'NoneType' object has no attribute 'iter_rows'"),
    )
]
PROOFS.append(
    Proof(
        "tuned_wrong_name.py",
        Error("'NoneType' object has no attribute 'iter_rows'"),
        "tuned_right_name.py",
        [NEWEST_V1],
        lambda run: run.value("rows") == 3,
    )
)
