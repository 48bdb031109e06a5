"""Mistreats running campaigns. Flags that are not listed here go to `viewfuzz fuzz`."""

import argparse
import json
import tempfile
from pathlib import Path

from .cluster import lose_a_node
from .kills import kill_at_random

parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__, allow_abbrev=False)
parser.add_argument("trial", choices=["kills", "node"], help="`node` needs a python3 with Ray")
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--pause", type=float, default=30, help="the most seconds between two kills")
parser.add_argument("--campaigns", type=int, default=1, help="that share the database")
parser.add_argument("--full-disk", action="store_true", help="it also fills up now and then")
parser.add_argument("--round", type=int, default=60, help="seconds, for `node`")
parser.add_argument("--seed", type=int, default=1)
options, flags = parser.parse_known_args()
with tempfile.TemporaryDirectory() as folder:
    trial = kill_at_random if options.trial == "kills" else lose_a_node
    print(json.dumps(trial(options, flags, Path(folder))))
