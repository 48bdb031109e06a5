"""Runs the launcher on two local Ray nodes for three rounds, and kills one in the second."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from .checks import MARK, assert_none_is_left, checked_findings, processes_marked


def lose_a_node(options, flags, folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.environ.update({MARK: str(folder), "RAY_USAGE_STATS_ENABLED": "0"})
    from ray.cluster_utils import Cluster

    small = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 200 << 20}
    cluster = Cluster(initialize_head=True, head_node_args={**small, "include_dashboard": False})
    try:
        second = cluster.add_node(**small)
        database = folder / "all.db"
        times = ["--time", str(3 * options.round), "--round", str(options.round)]
        command = ["-m", "viewfuzz.cluster", "--address", cluster.address, "--json", *times]
        launcher = subprocess.Popen(
            [sys.executable, *command, "--seed", str(options.seed), "--db", database, *flags],
            stdout=subprocess.PIPE,
        )
        time.sleep(1.6 * options.round)
        cluster.remove_node(second, allow_graceful=False)
        result = json.loads(launcher.communicate()[0])
        assert not [one for one in processes_marked(folder).values() if "\0fuzz\0" in one]
    finally:
        cluster.shutdown()
    assert_none_is_left(folder, seconds=60)
    assert (result["rounds"], result["shards"], result["shards_lost"]) == (3, 5, 1), result
    with closing(sqlite3.connect(database)) as connection:
        merged = connection.execute("SELECT count(*), sum(programs) FROM campaigns").fetchone()
    assert merged == (4, result["programs"]), merged
    return {
        **result,
        "findings": [finding["title"] for finding in checked_findings(database, flags)],
    }
