import json
import os

# Ray reads these as it is imported. The second keeps every node on loopback.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")

import pytest
import ray
from ray.cluster_utils import Cluster

from bbcheck import Judge
from bbcheck.ray import judge_dataset, results, summarize_dataset


@pytest.fixture
def cluster(tmp_path, wrap):
    # The first worker to start is killed in the middle of a batch, after four answers.
    wrap(f"""mkdir '{tmp_path}/killed' 2> /dev/null && {{ sed -u 4q | "$REAL" "$@"; kill -9 $PPID; exit; }}""")
    node = {"num_cpus": 2, "node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        cluster.add_node(**node)
        ray.init(address=cluster.address, _node_ip_address="127.0.0.1", log_to_driver=False)
        yield
    finally:
        ray.shutdown()
        cluster.shutdown()


def test_two_nodes_give_the_records_of_one_run_though_a_worker_is_killed(
    problems, samples, single_run, tmp_path, cluster
):
    many = [{**sample, "copy": copy} for copy in range(12) for sample in samples]
    expected, summary = single_run(many)
    lines = ray.data.from_items([{"text": json.dumps(sample)} for sample in many], override_num_blocks=24)
    # A node has room for one such worker.
    judged = judge_dataset(lines, Judge(problems, jobs=1), workers=2, cpus=1.5, batch_size=8)

    got = list(results(judged))

    assert (tmp_path / "killed").exists()
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"] * 2
    assert sorted(got, key=lambda it: it["digest"]) == sorted(expected, key=lambda it: it["digest"])
    rows = judge_dataset(ray.data.from_items(many), Judge(problems, jobs=1), workers=1).materialize()
    assert summarize_dataset(rows) == summary
