"""Run as a program: a Ray cluster of two nodes on loopback.

It prints its address, kills its second node at the first line on standard input, and ends when that closes.
"""

import sys

from ray.cluster_utils import Cluster

SMALL = {"num_cpus": 1, "object_store_memory": 80_000_000, "node_ip_address": "127.0.0.1"}
QUICK_TO_NOTICE = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 2,
}

if __name__ == "__main__":
    cluster = Cluster()
    try:
        cluster.add_node(include_dashboard=False, no_monitor=True, _system_config=QUICK_TO_NOTICE, **SMALL)
        second = cluster.add_node(**SMALL)
        print(cluster.address, flush=True)
        if sys.stdin.readline():
            cluster.remove_node(second, allow_graceful=False)
            print("killed", flush=True)
            sys.stdin.read()
    finally:
        cluster.shutdown()
