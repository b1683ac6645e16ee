"""Prints the folders of the libraries that the GPU bundle takes from pip's PyTorch."""

import importlib.metadata
import sys

RELEASE = "2.11"
INSTALL = f"the bundle needs pip's PyTorch {RELEASE} for CUDA 13; PYTHON chooses the interpreter"


def main() -> None:
    try:
        torch = importlib.metadata.distribution("torch")
    except importlib.metadata.PackageNotFoundError:
        sys.exit(f"{sys.executable} has no PyTorch: {INSTALL}")
    folders = [str(torch.locate_file(folder)) for folder in ("torch/lib", "nvidia/cu13/lib")]
    has_cuda = torch.locate_file("nvidia/cu13/lib/libcudart.so.13").exists()
    if not torch.version.startswith(f"{RELEASE}.") or not has_cuda:
        sys.exit(f"{sys.executable} has another PyTorch, {torch.version}: {INSTALL}")
    print(":".join(folders))


if __name__ == "__main__":
    main()
