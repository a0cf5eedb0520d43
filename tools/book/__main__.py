"""What `./ladder book` runs."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from . import BookError, drift, pdf, project, site, traces


def page_path(file: Path, root: Path) -> Path:
    if file.suffix != ".md" or not file.is_file() or root not in file.parents:
        raise BookError(f"{file} is not a Markdown file of this project")
    return file.relative_to(root)


def run(action: str, root: Path, paths: list[Path]) -> int:
    os.chdir(root)  # every path in a marker, and so in this package, starts here
    if action == "traced-lessons":
        print(*sorted({trace.lesson for trace in traces.all_asked_for()}), sep="\n")
        return 0
    if action not in ("site", "pdf"):
        only, refresh = [page_path(file, root) for file in paths], action.startswith("refresh")
        is_of_stills = action.endswith("stills")
        problems = sorted(
            drift.update_stills(refresh) if is_of_stills else drift.find_problems(only, refresh)
        )
        for problem in problems:
            print(f"{problem.path}:{problem.line}: error: {problem.message}", file=sys.stderr)
        return 1 if problems else 0

    if len(paths) != 1:
        raise BookError(f"'{action}' takes one folder to build in")
    for page in project.pages():
        if not page.path.is_file():
            raise BookError(f"{project.SUMMARY} lists {page.path}, which does not exist")
    print((site if action == "site" else pdf).build(paths[0]))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="book", description=__doc__)
    parser.add_argument("root", type=Path, help="the project's folder")
    actions = ["check", "refresh", "traced-lessons", "check-stills", "refresh-stills"]
    parser.add_argument("action", choices=[*actions, "site", "pdf"])
    parser.add_argument("paths", nargs="*", type=Path, help="pages, or the folder to build in")
    options = parser.parse_args()
    try:
        paths = [path.resolve() for path in options.paths]
        return run(options.action, options.root.resolve(), paths)
    except subprocess.CalledProcessError as error:
        print(f"book: error: {error.cmd[0]} failed", file=sys.stderr)
        return 1
    except (BookError, OSError, UnicodeError) as error:
        print(f"book: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
