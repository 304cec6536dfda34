"""The example config folder, which `init` and `demo` both start from."""

from pathlib import Path
from shutil import copytree, ignore_patterns

# What running the example in a checkout leaves behind, and the secrets of whoever ran it.
_NOT_SHIPPED = ignore_patterns(".env", "*.db", "*.db-*", "*.db.lock", "__pycache__")


def example_folder() -> Path:
    """`bot/example` in the wheel, or `config` in a checkout."""
    package = Path(__file__).parent
    return packaged if (packaged := package / "example").is_dir() else package.parent / "config"


def copy_example(to: Path) -> None:
    copytree(example_folder(), to, ignore=_NOT_SHIPPED, dirs_exist_ok=True)
