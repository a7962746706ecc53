"""The Spark job on a master and two workers on loopback, one of which is killed."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
import unittest
from contextlib import closing, suppress
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
SPARK = Path(os.environ["SPARK_HOME"]) / "bin"
PATIENCE_S = 1800
MATCHES = 48


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def wait_until(holds, what):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.1)


def end_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def triage(*words):
    result = subprocess.run(
        [BIN / "syncscope", "triage", "--format", "json", *words], capture_output=True
    )
    return json.loads(result.stdout)


class TriageJobTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def start(self, name, *command):
        with open(self.folder / f"{name}.log", "w") as log:
            process = subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=os.environ | {"TEST_PROCESS": name, "SPARK_LOCAL_DIRS": str(self.folder)},
                start_new_session=True,
            )
        self.addCleanup(end_group, process)
        return process

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def start_daemon(self, name, kind, *words):
        daemon = f"org.apache.spark.deploy.{kind.lower()}.{kind}"
        place = ["--host", "127.0.0.1", "--webui-port", free_port()]
        return self.start(name, SPARK / "spark-class", daemon, *place, *words)

    def start_cluster(self):
        port = free_port()
        self.start_daemon("master", "Master", "--port", port)
        wait_until(lambda: "ALIVE" in self.log("master"), "the master did not start")
        url = f"spark://127.0.0.1:{port}"
        workers = [
            self.start_daemon(name, "Worker", "-c", "1", "-m", "1g", "-d", self.folder / name, url)
            for name in ("survivor", "victim")
        ]
        wait_until(lambda: self.log("master").count("Registering worker") == 2, "no workers")
        return url, workers[1]

    def stalling_program(self):
        """On the victim it hangs in the second task. The survivor waits for that."""
        program = self.folder / "syncscope"
        program.write_text(
            f"""#!/bin/sh
cd '{self.folder}'
if [ "$TEST_PROCESS" = victim ]; then
    [ -e first ] && echo $$ >pid && mv pid second && exec sleep {PATIENCE_S}
    touch first
elif [ "$TEST_PROCESS" = survivor ]; then
    until [ -e second ]; do sleep 0.1; done
fi
exec '{BIN}/syncscope' "$@"
"""
        )
        program.chmod(0o755)
        return program

    def test_a_killed_worker_changes_no_group(self):
        fleet = self.folder / "fleet"
        subprocess.run(
            [BIN / "syncscope-bench", "triage", "--matches", str(MATCHES), "--keep", fleet],
            stdout=subprocess.DEVNULL,
        )
        (fleet / "junk.syncdb").write_text("not a recording")
        files = sorted(str(file.relative_to(self.folder)) for file in fleet.rglob("*.syncdb"))
        self.assertEqual(len(files), MATCHES + 1)
        (self.folder / "matches.txt").write_text("\r\n".join([*files, "", "missing.syncdb"]))
        alone = triage(fleet)

        url, victim = self.start_cluster()
        job = self.start(
            "job",
            SPARK / "spark-submit",
            *("--master", url, "--conf", "spark.ui.enabled=false"),
            ROOT / "recorder" / "fleet" / "spark" / "triage_job.py",
            *("matches.txt", "--parquet", self.folder / "parquet", "--index", "cluster.sqlite"),
            *("--syncscope", self.stalling_program(), "--matches-per-task", "6"),
        )
        stalled = self.folder / "second"
        wait_until(lambda: stalled.exists() or job.poll() is not None, "the victim got no tasks")
        self.assertIsNone(job.poll(), self.log("job"))
        end_group(victim)
        with suppress(ProcessLookupError):
            os.kill(int(stalled.read_text()), signal.SIGKILL)
        self.assertEqual(job.wait(PATIENCE_S), 0, self.log("job")[-5000:])
        self.assertIn("Lost executor", self.log("job"))

        together = triage(self.folder / "cluster.sqlite")
        self.assertGreaterEqual(len(alone["groups"]), 5)
        self.assertEqual(together["groups"], alone["groups"])
        self.assertEqual(together["builds"], alone["builds"])
        self.assertEqual(together["matches"], MATCHES)
        self.assertEqual(
            [Path(message.split(":")[0]).name for message in together["unreadable"]],
            ["junk.syncdb", "missing.syncdb"],
        )

        for table in ("findings", "players"):
            counts = (
                "SELECT CAST(build AS TEXT), count(*), sum(client) FROM {} GROUP BY 1 ORDER BY 1"
            )
            with closing(sqlite3.connect(fleet / "triage.sqlite")) as index:
                expected = index.execute(counts.format(f"{table} JOIN matches USING (match_id)"))
                parquet = f"read_parquet('{self.folder}/parquet/{table}/date=*/build=*/*.parquet')"
                self.assertEqual(duckdb.sql(counts.format(parquet)).fetchall(), expected.fetchall())
