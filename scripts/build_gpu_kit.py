"""Packs the GPU proofs with all that they need but torch, for a host with no network."""

import argparse
import hashlib
import io
import json
import lzma
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import tomllib

REPOSITORY = Path(__file__).resolve().parents[1]
MAX_MIB = 55
TOP = "gpu-kit"
PLATFORMS = [*(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 29)), "manylinux2014_x86_64"]
# In this release the clients of the cloud stores are libraries of their own, which can be left out.
PYARROW = "pyarrow==27.*"

UNUSED = re.compile(
    r"""
    (^|/)__pycache__/ | \.(pyi|pyx|pxd|pxi|c|cc|cpp|h|a)$ | ^bin/
    | ^ray/(jars|rllib|serve|llm|dashboard/client)/
    | ^(numpy|pandas|pyarrow|libcst|jsonschema|referencing)/(.*/)?tests/
    | ^pyarrow/(include/ | [^/]*(flight|_s3|_gcs|_azure|cpp_tests)[^/]*\.so)
    """,
    re.VERBOSE,
)
# Ray asks whether a checkpoint's file system is S3's, so the name must outlive the client.
WITHOUT_S3 = b"""
class S3FileSystem:
    def __init__(self, *args, **kwargs):
        raise NotImplementedError("the GPU kit's pyarrow has no client for S3")

AwsDefaultS3RetryStrategy = AwsStandardS3RetryStrategy = S3LogLevel = S3RetryStrategy = None
ensure_s3_initialized = initialize_s3 = resolve_s3_region = S3FileSystem
finalize_s3 = ensure_s3_finalized = lambda: None
"""
SHT_SYMTAB = 2
PROGRAMS = ("raylet", "gcs_server")
# Ray's three binaries repeat much of each other, so the window must span two of them.
COMPRESSION = [
    {"id": lzma.FILTER_X86},
    {"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 96 * 2**20},
]

Member = tuple[str, bytes]


def requirements() -> list[str]:
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    (ray,) = (each for each in project["optional-dependencies"]["proofs"] if "ray[" in each)
    # pip would judge a marker by this Python, not by the host's.
    return [ray, PYARROW, *(each.partition(";")[0] for each in project["dependencies"])]


def packages(python: str) -> Iterator[Member]:
    with tempfile.TemporaryDirectory() as folder:
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            "--target",
            folder,
        ]
        pip += ["--no-warn-conflicts", "--only-binary=:all:", f"--python-version={python}"]
        pip += [f"--platform={platform}" for platform in PLATFORMS]
        if subprocess.run([*pip, *requirements()]).returncode:
            sys.exit(f"pip cannot get Ray and its needs for Python {python}; see above")
        files = [path for path in Path(folder).rglob("*") if path.is_file()]
        for path in sorted(files, key=lambda path: (path.stat().st_size < 2**20, path)):
            name = path.relative_to(folder).as_posix()
            if not UNUSED.search(name):
                layer = "numpy" if name.startswith("numpy") else "packages"
                yield f"{layer}/{name}", without_symbols(path.read_bytes())


def without_symbols(data: bytes) -> bytes:
    """Zeroes the symbol table of a 64-bit ELF file, which serves only native stack traces."""
    if not data.startswith(b"\x7fELF\x02\x01"):
        return data
    start, size, count = struct.unpack_from("<40xQ10xHH", data)
    sections = [struct.unpack_from("<4xI16xQQI", data, start + n * size) for n in range(count)]
    blanked = bytearray(data)
    for symbols in (section for section in sections if section[0] == SHT_SYMTAB):
        for _, offset, length, _ in (symbols, sections[symbols[3]]):  # The second has their names.
            blanked[offset : offset + length] = bytes(length)
    return bytes(blanked)


def project(python: str) -> Iterator[Member]:
    yield "run.py", (REPOSITORY / "scripts" / "run_gpu_kit.py").read_bytes()
    yield "kit.json", json.dumps({"python": python, "machine": "x86_64"}).encode()
    yield "packages/pyarrow/_s3fs.py", WITHOUT_S3
    paths = [*REPOSITORY.glob("src/raylint/**/*"), *REPOSITORY.glob("tests/proofs/**/*")]
    for path in sorted([*paths, REPOSITORY / "tests" / "prove_on_gpu.py"]):
        if path.is_file() and "__pycache__" not in path.parts:
            yield path.relative_to(REPOSITORY).as_posix(), path.read_bytes()


def packed(members: Iterator[Member], *, is_last: bool) -> bytes:
    """An xz stream of part of a tar file. Such streams can be joined end to end."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in members:
            member = tarfile.TarInfo(f"{TOP}/{name}")
            member.size = len(data)
            member.mode = 0o755 if name.rpartition("/")[2] in PROGRAMS else 0o644
            archive.addfile(member, io.BytesIO(data))
        end_of_members = content.tell()
    return lzma.compress(
        content.getbuffer()[: None if is_last else end_of_members], filters=COMPRESSION
    )


def packed_packages(python: str) -> bytes:
    """Kept in build/, since compressing them takes minutes."""
    recipe = repr([python, requirements(), Path(__file__).read_text()])
    kept = REPOSITORY / "build" / f"gpu-kit-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}.xz"
    if not kept.exists():
        print(f"packing Ray for Python {python}, which takes some minutes", flush=True)
        kept.parent.mkdir(exist_ok=True)
        kept.with_suffix(".part").write_bytes(packed(packages(python), is_last=False))
        kept.with_suffix(".part").replace(kept)
    return kept.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="3.12", help="the host's Python (default: %(default)s)")
    python = parser.parse_args().python
    if not re.fullmatch(r"3\.[1-9]\d", python):
        parser.error(f"--python takes a version from 3.10 on, such as 3.12, not {python!r}")
    kit = packed_packages(python) + packed(project(python), is_last=True)
    size = len(kit) / 2**20
    if size > MAX_MIB:
        sys.exit(f"the kit would be {size:.1f} MiB, and may be at most {MAX_MIB}")
    path = REPOSITORY / "dist" / f"{TOP}.tar.xz"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(kit)
    print(f"wrote {path.relative_to(REPOSITORY)}: {size:.1f} MiB, for Python {python} on x86_64")


if __name__ == "__main__":
    main()
