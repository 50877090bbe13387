"""Where the installed workflow lies. Every study's Snakefile imports `RULES` from here."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these files, and an editable install reads them from the checkout.
HOME = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
RULES = str(HOME / "workflow/rules/all.smk")
