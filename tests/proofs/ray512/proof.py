from proofs.harness import NEWEST, NEWEST_V1, Error, Node, Proof

PROOFS = [
    Proof(
        script,
        Error("A local path on the head node is not accessible by worker nodes"),
        "shared_volume.py",
        on=rays,
        nodes=[Node(cpus=0), Node(cpus=2), Node(cpus=1)],
    )
    for script, rays in (("default_storage.py", [NEWEST, NEWEST_V1]), ("temp_folder.py", [NEWEST]))
]
