from proofs.harness import RAY_2_7, Error, Proof

REFUSED = Error("You selected an invalid strategy name")

PROOFS = [
    Proof("old_package", REFUSED, "new_package"),
    Proof("new_package", REFUSED, "old_package", on=[RAY_2_7]),
]
