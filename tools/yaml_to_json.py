"""Convert the OpenAPI reference for the dashboard, which has no YAML reader.

usage: yaml_to_json.py INPUT OUTPUT
"""

import json
import sys
from pathlib import Path

import yaml  # type: ignore[import]


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    # JSON has no dates, so they stay as they were written.
    yaml.SafeLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_scalar)
    document = yaml.safe_load(source.read_text(encoding="utf-8"))
    output.write_text(json.dumps(document, separators=(",", ":")), encoding="utf-8")


if __name__ == "__main__":
    main()
