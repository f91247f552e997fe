#!/usr/bin/env python3
"""Write the C table behind base/embedded.h.

usage: embed.py SOURCE_ROOT OUTPUT FILE...

Run it in the build folder. A source file is listed under its path from SOURCE_ROOT; one that the
build made, or one from elsewhere, as vendor/NAME.
"""

import hashlib
import json
import os
import sys
from pathlib import Path


def listed_path(root: Path, file: Path) -> str:
    build = Path.cwd()
    is_made = build.is_relative_to(root) and file.is_relative_to(build)
    is_source = file.is_relative_to(root) and not is_made
    return str(file.relative_to(root)) if is_source else f"vendor/{file.name}"


def main() -> None:
    root, output, *files = (Path(os.path.abspath(argument)) for argument in sys.argv[1:])
    lines = ['#include "base/embedded.h"']
    rows = []
    for index, file in enumerate(files):
        content = file.read_bytes()
        symbol = f"embedded_{index}"
        assembly = (
            f".pushsection .rodata\n{symbol}: .incbin {json.dumps(str(file), ensure_ascii=False)}\n"
            ".byte 0\n.popsection"
        )
        lines.append(f"__asm__({json.dumps(assembly, ensure_ascii=False)});")
        lines.append(f'extern const char {symbol}[] __attribute__((visibility("hidden")));')
        digest = hashlib.sha256(content).hexdigest()
        rows.append(f'{{"{listed_path(root, file)}", {symbol}, {len(content)}, "{digest}"}},')
    lines += ["const EmbeddedFile embedded_files[] = {", *rows, "{0}};", ""]
    output.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
