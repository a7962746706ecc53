"""Runs `syncscope triage` over a list of matches on a Spark cluster.

Each task makes an index of a few matches. The job writes their findings and players as Parquet,
and copies all their rows into one index. It analyses nothing itself.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from pyspark import RDD, StorageLevel
from pyspark.sql import SparkSession

Value = str | int | float | None
Row = dict[str, Value]
Tables = dict[str, list[Row]]
Match = list[str]  # Its files and folders.

RESULT_TABLES = ("files", "matches", "players", "findings", "marks", "problems")
PARQUET_TABLES = ("findings", "players")
SPARK_TYPES = {"TEXT": "string", "INTEGER": "long", "REAL": "double"}
# `syncscope` exits with 3 if it left a file out, and the index then lists the file.
DONE_CODES = (0, 3)


class JobError(Exception):
    """A failure that the user can act on."""


def run_triage(program: str, paths: Sequence[str], index: Path) -> int:
    """Returns the signal that ended the program, or 0."""
    command = [program, "triage", "--format", "csv", "--index", str(index), "--", *paths]
    try:
        result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    except OSError as error:
        raise JobError(f"cannot run {program}: {error.strerror}; see --syncscope") from error
    if result.returncode > 0 and result.returncode not in DONE_CODES:
        raise JobError(result.stderr.decode(errors="replace").strip())
    return max(-result.returncode, 0)


def open_index(index: Path) -> sqlite3.Connection:
    database = sqlite3.connect(index)
    database.row_factory = sqlite3.Row
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def rows_of(index: Path) -> Tables:
    with closing(open_index(index)) as database:
        queries = {table: f"SELECT * FROM {table}" for table in RESULT_TABLES}
        for table in PARQUET_TABLES:
            queries[f"dated {table}"] = (
                f"SELECT {table}.*, date(started_unix_us / 1000000, 'unixepoch') AS date, build "
                f"FROM {table} JOIN matches USING (match_id)"
            )
        return {name: [dict(row) for row in database.execute(sql)] for name, sql in queries.items()}


def left_out(path: str, why: str) -> Tables:
    return {
        "files": [{"path": path, "state": "", "modified_unix_us": 0, "error": f"{path}: {why}"}]
    }


def triage_batch(program: str, matches: Sequence[Match]) -> Iterator[Tables]:
    """One task. A match that is missing, or that crashes the program, costs no other match."""
    paths = []
    for path in dict.fromkeys(path for match in matches for path in match):
        if os.path.exists(path):
            paths.append(path)
        else:
            yield left_out(path, "there is no such file or folder on a worker")
    if not paths:
        return
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "batch.sqlite")
        signal = run_triage(program, paths, index)
        if signal == 0:
            yield rows_of(index)
        elif len(matches) == 1:
            yield left_out(paths[0], f"syncscope was ended by signal {signal}")
        else:
            for match in matches:
                yield from triage_batch(program, [[path for path in match if path in paths]])


def read_matches(listing: Path) -> list[Match]:
    """A match a line, with tabs between its paths. A relative path starts at the list's folder."""
    try:
        lines = listing.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise JobError(f"{listing}: cannot read it as UTF-8 text: {error}") from error
    matches = [
        [str((listing.parent / path).absolute()) for path in line.split("\t") if path.strip()]
        for line in dict.fromkeys(lines)
        if line.strip()
    ]
    if not matches:
        raise JobError(f"{listing}: it lists no match")
    return matches


def write_parquet(
    spark: SparkSession, results: "RDD[Tables]", index: sqlite3.Connection, table: str, output: str
) -> None:
    described = index.execute(f"PRAGMA table_info({table})")
    columns = {column["name"]: SPARK_TYPES[column["type"]] for column in described}
    columns |= {"date": "string", "build": "string"}
    rows = results.flatMap(
        lambda tables: [
            tuple(row[name] for name in columns) for row in tables.get(f"dated {table}", [])
        ]
    )
    schema = ", ".join(f"`{name}` {kind}" for name, kind in columns.items())
    frame = spark.createDataFrame(rows, schema).repartition("date", "build")
    frame.write.partitionBy("date", "build").parquet(f"{output}/{table}", mode="overwrite")


def add_rows(index: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    for row in rows:
        marks = ", ".join("?" * len(row))
        index.execute(f"REPLACE INTO {table}({', '.join(row)}) VALUES ({marks})", [*row.values()])


def merge_results(index: sqlite3.Connection, batches: Iterable[Tables]) -> None:
    """Two tasks may have met one id. Their matches stay apart, and the index says so."""
    for number, tables in enumerate(batches):
        renamed: dict[Value, str] = {}
        for match in tables.get("matches", []):
            name = match["match_id"]
            if index.execute("SELECT 1 FROM matches WHERE match_id = ?", [name]).fetchone():
                renamed[name] = f"{name}#{number}"
                message = f"match {name} is on several lines of the list, and counts once for each"
                add_rows(index, "problems", [{"match_id": renamed[name], "message": message}])
        for table in RESULT_TABLES:
            rows = tables.get(table, [])
            for row in rows:
                if row.get("match_id") in renamed:
                    row["match_id"] = renamed[row["match_id"]]
            add_rows(index, table, rows)


def statuses_in(index: Path) -> list[Row]:
    """What an earlier run's index says is known or fixed. Any other file is not replaced."""
    if not index.exists():
        return []
    try:
        with closing(open_index(index)) as database:
            rows = database.execute("SELECT fingerprint, status, last_build FROM statuses")
            return [dict(row) for row in rows]
    except sqlite3.Error as error:
        raise JobError(f"{index}: this is not a triage index, so it was left alone") from error


def run_job(program: str, listing: Path, output: str, index: Path, per_task: int) -> None:
    matches = read_matches(listing)
    statuses_in(index)
    batches = [matches[first : first + per_task] for first in range(0, len(matches), per_task)]
    with tempfile.TemporaryDirectory(dir=index.parent, prefix=".triage-") as folder:
        draft = Path(folder, "index.sqlite")
        run_triage(program, [folder], draft)  # An empty index, with this version's tables.
        spark = SparkSession.builder.appName("syncscope triage").getOrCreate()
        results = spark.sparkContext.parallelize(batches, len(batches)).flatMap(
            lambda batch: triage_batch(program, batch)
        )
        results.persist(StorageLevel.DISK_ONLY)
        with closing(open_index(draft)) as database:
            for table in PARQUET_TABLES:
                write_parquet(spark, results, database, table, output)
            merge_results(database, results.toLocalIterator(prefetchPartitions=True))
            add_rows(database, "statuses", statuses_in(index))
            database.commit()
        spark.stop()
        draft.replace(index)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matches", type=Path, help="a text file with a match's folder on each line")
    parser.add_argument("--parquet", required=True, help="where findings/ and players/ go")
    parser.add_argument("--index", required=True, type=Path, help="the index to write")
    parser.add_argument("--syncscope", default="syncscope", help="the program, on every machine")
    parser.add_argument("--matches-per-task", type=int, default=50)
    options = parser.parse_args()
    if not 1 <= options.matches_per_task <= 1000:
        parser.error("--matches-per-task takes 1 to 1000")
    try:
        run_job(
            options.syncscope,
            options.matches,
            options.parquet,
            options.index,
            options.matches_per_task,
        )
    except (JobError, OSError) as error:
        print(f"triage_job: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
